// The signed-rank and rank-sum tests. Each is exact for small samples, by counting the ways that
// signs or sides could have fallen, and uses the normal approximation beyond.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Two-sided p-values from sorted values. Ties share their mean rank; zero differences take part in
// the ranking but carry no sign (Pratt).
double signed_rank_p(const double *differences, size_t count);
double rank_sum_p(const double *x, size_t x_count, const double *y, size_t y_count);

// The smallest p-value that so many samples could give.
double signed_rank_least_p(size_t count);
double rank_sum_least_p(size_t x_count, size_t y_count);

// The k for which the k-th smallest and k-th largest of the Walsh averages, or of the differences
// between the sides, enclose the true shift with confidence 1 - alpha. 0 if there is none.
// With ties the closed interval covers at least as often.
uint64_t signed_rank_depth(size_t count, double alpha);
uint64_t rank_sum_depth(size_t x_count, size_t y_count, double alpha);

// The z with P(|Z| > z) = alpha.
double normal_critical(double alpha);
