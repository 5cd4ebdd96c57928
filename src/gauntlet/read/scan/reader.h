// What a format's reader works with. It says where each sample belongs; names are settled at the
// end, since a host or a package joins them only if the file turns out to hold several.
#pragma once

#include "base/error.h"
#include "model/result.h"
#include "read/scan/direction.h"
#include "read/scan/lines.h"
#include "read/scan/number.h"
#include "read/scan/sections.h"

// Where samples belong. A NULL name is an empty one.
struct place {
    const char *host;  // joins every benchmark's name if the file has several
    const char *group; // joins a benchmark's name if another group uses that name too
    const char *benchmark;
    const char *side; // joins every variant's name if the file has several
    const char *variant, *metric;
    struct unit unit; // of the values given; zeroed for none
    enum leaning leaning;
};

struct pending_failure {
    size_t key;
    enum failure_reason reason;
    char *detail;
};

struct reader {
    const char *name; // of the file, for messages
    struct buffer text;
    struct lines lines;
    struct result *result; // for notes, warnings and details; series arrive at reader_finish
    struct error *error;
    bool lists_limits; // the file has its own list of memory limits

    // Private.
    struct index keys, units;
    VECTOR(struct series) series; // in the order of `keys`
    VECTOR(struct pending_failure) failures;
    size_t sample_count;
    struct facts facts;
    struct index varying_facts;
    struct buffer key, side, heading;
    unsigned side_depth;
    struct sections sections;
};

// Each sets a message that begins with the file's name and a line, and is false.
void reader_format_error(struct reader *reader, size_t line, const char *format, ...)
    PRINTF_LIKE(3, 4);
#define reader_error_at(reader, line, ...) (reader_format_error(reader, line, __VA_ARGS__), false)
#define reader_error(reader, ...) reader_error_at(reader, (reader)->lines.number, __VA_ARGS__)

// Adds a sample. The series is good until the next call; NULL after an error.
struct series *reader_add(struct reader *reader, const struct place *place, double value,
                          double step);
// The same for a mean of runs that the file does not list.
struct series *reader_add_summary(struct reader *reader, const struct place *place, double value,
                                  double step);
// Records a run that failed, and so gave no time.
void reader_add_failure(struct reader *reader, const struct place *place,
                        enum failure_reason reason, const char *detail);
// Counts samples against the limits, for a reader that fills the result itself.
bool reader_count(struct reader *reader, size_t more_samples, size_t series_in_all);
// Notes a fact of the environment. One that takes several values in the file is left out.
void reader_fact(struct reader *reader, const char *key, const char *value);

// Call for a line that holds no results. It may be a heading such as "After:".
void reader_notice_side(struct reader *reader);
// Call on going back to the first line.
void reader_forget_side(struct reader *reader);
// The side that the current line is on: its heading, or failing that how it is quoted. Results
// that a mail quotes are not more samples of those in the reply.
const char *reader_side(const struct reader *reader);
bool reader_has_heading(const struct reader *reader);

// Moves the series, failures and facts into the result.
void reader_finish(struct reader *reader);
// Frees all but the result.
void reader_free(struct reader *reader);

// `name`, or "name (2)" if it is among `taken`, and so on. It joins them, and lives as they do.
struct taken_names {
    struct index names;
    VECTOR(size_t) uses;
};
const char *name_uniquely(struct taken_names *taken, const char *name);
void taken_names_free(struct taken_names *taken);
