#include "stats/shift.h"

#include "base/sort.h"
#include "stats/ranks.h"

struct shift shift_paired(double *differences, size_t count) {
    sort_doubles(differences, count);
    struct shift shift = {
        .sums = {differences, differences, count, count, true},
        .p = signed_rank_p(differences, count),
        .least_p = signed_rank_least_p(count),
    };
    for (size_t i = 0; i < count; i++) differences[i] /= 2;
    return shift;
}

struct shift shift_unpaired(double *baseline, size_t baseline_count, double *variant,
                            size_t variant_count) {
    sort_doubles(baseline, baseline_count);
    sort_doubles(variant, variant_count);
    struct shift shift = {
        .sums = {variant, baseline, variant_count, baseline_count, false},
        .p = rank_sum_p(baseline, baseline_count, variant, variant_count),
        .least_p = rank_sum_least_p(baseline_count, variant_count),
    };
    // Negated and reversed, the baseline is sorted again, and sums with it are differences.
    for (size_t i = 0, j = baseline_count; i < j--; i++) {
        double first = baseline[i];
        baseline[i] = -baseline[j];
        baseline[j] = -first;
    }
    return shift;
}

double shift_estimate(const struct shift *shift) {
    uint64_t count = sums_count(&shift->sums);
    double upper = sums_select(&shift->sums, count / 2);
    return count % 2 ? upper : sums_select(&shift->sums, count / 2 - 1) / 2 + upper / 2;
}

bool shift_interval(const struct shift *shift, double alpha, double *low, double *high) {
    const struct sums *sums = &shift->sums;
    uint64_t depth = sums->triangular ? signed_rank_depth(sums->row_count, alpha)
                                      : rank_sum_depth(sums->row_count, sums->column_count, alpha);
    if (depth == 0) return false;
    *low = sums_select(sums, depth - 1);
    *high = sums_select(sums, sums_count(sums) - depth);
    return true;
}
