// How a benchmark's leading metric follows a numeric parameter, such as throughput by threads.
#pragma once

#include "judge/judge.h"

struct sweep_point {
    const struct series *series;
    const char *label; // the value as it was written: "4K"
    double at;
    struct estimate median; // with its 95% interval, if there are enough samples
};

struct sweep_curve {
    char *name; // its variant's; where the values are the variants, what their names share
    VECTOR(struct sweep_point) points; // by rising value, each value once
};

// Points into the judgement's result.
struct sweep {
    char *name; // what the benchmarks' names share, and the values of any other parameters
    const char *parameter;
    bool of_variants;                  // the values are the variants of one benchmark
    VECTOR(struct sweep_curve) curves; // never empty, and nor is any curve
};
typedef VECTOR(struct sweep) sweep_list;

sweep_list sweeps_of(const struct judgement *judgement);
void sweep_list_free(sweep_list *sweeps);

static inline const struct series *sweep_example(const struct sweep *sweep) {
    return sweep->curves.items->points.items->series;
}

// One point for each value that any curve has, by rising value. A new array.
struct sweep_point *sweep_stations(const struct sweep *sweep, size_t *count);
// Whether the values lie more evenly on a logarithmic scale, as 1, 2, 4 and 8 do.
bool stations_are_geometric(const struct sweep_point *stations, size_t count);
