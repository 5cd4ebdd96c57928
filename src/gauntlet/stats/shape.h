// Signs that the runs of one variant were not all alike. Values are positive, in run order.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Whether the first value stands far above all the others. If so, `factor` is its size over their
// median.
bool shape_slow_start(const double *values, size_t count, double *factor);

struct modes {
    double low, high;  // the middle of each group
    double high_share; // of the runs
};

// Whether the values fall into two groups, each a fair share, with a clear gap between them.
bool shape_two_modes(const double *values, size_t count, struct modes *modes);
