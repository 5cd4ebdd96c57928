// Compares what the variants print with what the baseline prints, as bytes and line by line.
// Lines that vary among the baseline's own runs are learned and left out.
#pragma once

#include "process/capture.h"

#include <stdint.h>

// The first line at which an output differs. A side that has ended has no data.
struct difference {
    size_t line; // from 1, in the variant's output
    struct slice expected, found;
    int32_t round;
};

struct suspect {
    size_t variant;
    int32_t round;
    struct capture output;
};

// Zeroed, it has seen nothing.
struct outputs {
    pattern_list ignored;
    size_t baseline_runs;
    struct capture reference; // the baseline's first
    size_t lines;             // of the reference, less those ignored
    bool *varies;             // for each of those
    // If the baseline's own number of lines varies, only so many at each end can be matched up.
    bool shifts;
    size_t head, tail;
    VECTOR(struct suspect) suspects; // outputs that differ, by what has been learned so far
};

// Each takes the output, which must be mapped.
void outputs_add_baseline(struct outputs *outputs, struct capture output);
void outputs_add(struct outputs *outputs, size_t variant, int32_t round, struct capture output);

// Whether any output of the variant differs. The slices last until the next change to `outputs`.
bool outputs_differ(const struct outputs *outputs, size_t variant, struct difference *difference);
// Forgets a variant's outputs.
void outputs_drop(struct outputs *outputs, size_t variant);

// Two lines that quote each side, from a little before the first byte that differs.
NEVER_NULL char *difference_quote(const struct difference *difference, const char *baseline,
                                  const char *variant);

void outputs_free(struct outputs *outputs);
