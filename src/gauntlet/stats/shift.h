// How far a variant's values lie above the baseline's: the Hodges-Lehmann estimate, with the test
// and the interval that belong to it. Given logarithms, it is the logarithm of a ratio.
#pragma once

#include "stats/sums.h"

struct shift {
    struct sums sums; // the Walsh averages, or the differences between the sides
    double estimate;
    double p;       // two-sided
    double least_p; // the smallest that so many samples could give
    // Unpaired: the standard error of the share of differences that lie below the true shift.
    double share_error;
};

// Each takes finite values, at least one a side. It rearranges and changes them, and the shift
// points into them.
struct shift shift_paired(double *differences, size_t count);
struct shift shift_unpaired(double *baseline, size_t baseline_count, double *variant,
                            size_t variant_count);

// The smallest p-value that unpaired samples could give. Under four on a side say too little of its
// spread, however many the other side has, so they give 1.
double shift_unpaired_least_p(size_t baseline_count, size_t variant_count);

static inline double shift_estimate(const struct shift *shift) {
    return shift->estimate;
}

// Returns false, and leaves the bounds alone, if the samples are too few for this level.
bool shift_interval(const struct shift *shift, double alpha, double *low, double *high);
