// How a benchmark fares as its memory shrinks. There is a curve for each benchmark that was run
// both with no limit and under some.
#pragma once

#include "judge/judge.h"

#define CURVE_TOLERANCE 0.10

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
