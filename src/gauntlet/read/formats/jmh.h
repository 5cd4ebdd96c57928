// What JMH's JSON and its table share, so that the two line up.
#pragma once

#include "read/scan/reader.h"

// The names of one result. Zeroed, it is ready for use.
struct jmh_names {
    struct buffer package, benchmark, metric, unit;
};

// NULL if `word` is not one of JMH's modes.
const char *jmh_metric_of_mode(const char *word);

// Starts a benchmark's name as "Class.method", from a name with or without its package.
void jmh_name(struct jmh_names *names, const char *full_name, size_t length);
// `key` is NULL if the table's header is missing.
void jmh_add_parameter(struct jmh_names *names, const char *key, const char *value);
// `secondary` is the name of a profiler's or a group's metric, or NULL for the score.
struct place jmh_place(struct jmh_names *names, const char *mode, const char *secondary,
                       const char *unit);
void jmh_names_free(struct jmh_names *names);
