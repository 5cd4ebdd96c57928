// The mean of a variant's costs against the baseline's. Ranks see only the typical run, so they
// miss a change that makes a minority of runs much slower.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Higher is worse. Paired costs are in the same order on both sides.
struct costs {
    const double *baseline, *variant;
    size_t baseline_count, variant_count;
    bool paired;
    bool as_ratio; // all are positive, and the logarithm of the means' ratio is wanted
};

struct mean_shift {
    double value, low, high; // the bounds are NAN with under two values a side
    bool forgave;            // a stall of the variant's was left out
};

// Student's interval. If `forgiving`, it leaves out each side's worst stall: a value so far above
// the others that the machine is a likelier cause than the program.
struct mean_shift mean_shift(const struct costs *costs, double alpha, bool forgiving);
