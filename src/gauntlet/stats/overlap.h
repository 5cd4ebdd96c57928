// How two sets of values overlap, with no assumption that their spreads are equal (Brunner and
// Munzel, 2000). The rank-sum test does assume it, and is far too sure of itself when a few noisy
// values meet many steady ones.
#pragma once

#include "stats/sums.h"

struct overlap {
    double share;    // of the differences between the sides that lie below a point; a tie is half
    double variance; // of that share; 0 if the sides do not overlap there
    double freedom;  // Satterthwaite's degrees; NAN if the variance is 0
};

// `differences` is not triangular, and has at least two rows and two columns.
struct overlap overlap_at(const struct sums *differences, double point);

// Brunner and Munzel's two-sided p-value for a share of one half; 0 if the variance is 0, where
// their test says nothing and an exact one must decide.
double overlap_p(struct overlap overlap);
