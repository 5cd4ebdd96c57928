// Reads one benchmark of a suite file.
#pragma once

#include "suite/fields.h"
#include "suite/suite.h"

// The keys that a benchmark may have, and the top of the file too, as defaults for all.
extern const struct field benchmark_fields[], build_fields[], merged_fields[];

// `defaults` is the top of the file, and `variants` its list of variants if they have variables.
// `scope` holds the benchmark's own variables. suite_benchmark_free must follow.
bool benchmark_read(const struct node *entry, const struct node *defaults,
                    const struct node *variants, const struct scope *scope,
                    struct suite_benchmark *benchmark, struct error *error);
