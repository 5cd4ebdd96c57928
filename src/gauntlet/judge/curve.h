// How a benchmark fares as its memory shrinks. A curve is made wherever a result has NAME, with no
// limit, beside benchmarks called NAME@SIZE.
#pragma once

#include "judge/judge.h"

#define CURVE_TOLERANCE 0.10
// No program starts in less, so "sort@100" is a name and not a limit.
#define LEAST_MEMORY_LIMIT (512 << 10)

struct curve_point {
    const char *label; // "16M"
    uint64_t limit;    // bytes
    double slowdown;   // its median cost over that with no limit; NAN if it has no samples
    bool out_of_memory;
};

// Points into the judgement's result.
struct curve {
    const struct series *unlimited;    // of the benchmark's leading metric, under one variant
    VECTOR(struct curve_point) points; // from the largest limit down
    // The last point up to which all are within the tolerance, or NULL.
    const struct curve_point *smallest;
};
typedef VECTOR(struct curve) curve_list;

// By benchmark, then variant.
curve_list curves_of(const struct judgement *judgement);
void curve_list_free(curve_list *curves);
