#include "stats/shift.h"

#include "base/sort.h"
#include "stats/overlap.h"
#include "stats/ranks.h"

#include <math.h>

enum { FEWEST_A_SIDE = 4 };

static double middle_of(const struct sums *sums) {
    uint64_t count = sums_count(sums);
    double upper = sums_select(sums, count / 2);
    return count % 2 ? upper : sums_select(sums, count / 2 - 1) / 2 + upper / 2;
}

struct shift shift_paired(double *differences, size_t count) {
    sort_doubles(differences, count);
    struct shift shift = {
        .sums = {differences, differences, count, count, true},
        .p = signed_rank_p(differences, count),
        .least_p = signed_rank_least_p(count),
    };
    for (size_t i = 0; i < count; i++) differences[i] /= 2;
    shift.estimate = middle_of(&shift.sums);
    return shift;
}

double shift_unpaired_least_p(size_t baseline_count, size_t variant_count) {
    if (baseline_count < FEWEST_A_SIDE || variant_count < FEWEST_A_SIDE) return 1;
    return rank_sum_least_p(baseline_count, variant_count);
}

struct shift shift_unpaired(double *baseline, size_t baseline_count, double *variant,
                            size_t variant_count) {
    sort_doubles(baseline, baseline_count);
    sort_doubles(variant, variant_count);
    struct shift shift = {
        .sums = {variant, baseline, variant_count, baseline_count, false},
        .p = 1,
        .least_p = shift_unpaired_least_p(baseline_count, variant_count),
    };
    bool testable = shift.least_p < 1;
    if (testable) shift.p = rank_sum_p(baseline, baseline_count, variant, variant_count);
    // Negated and reversed, the baseline is sorted again, and sums with it are differences.
    for (size_t i = 0, j = baseline_count; i < j--; i++) {
        double first = baseline[i];
        baseline[i] = -baseline[j];
        baseline[j] = -first;
    }
    shift.estimate = middle_of(&shift.sums);
    if (!testable) return shift;
    // The rank-sum test is too bold where spreads differ, and Brunner and Munzel's where samples
    // are few, so a difference must pass both.
    shift.p = fmax(shift.p, overlap_p(overlap_at(&shift.sums, 0)));
    struct overlap aligned = overlap_at(&shift.sums, shift.estimate);
    // The factor allows for a variance that rests on few values.
    if (aligned.variance > 0)
        shift.share_error = sqrt(aligned.variance * aligned.freedom / (aligned.freedom - 1));
    return shift;
}

// The exact depth for equal spreads, or less if the spreads that were seen call for that.
static uint64_t unpaired_depth(const struct shift *shift, double alpha) {
    const struct sums *sums = &shift->sums;
    if (shift->least_p > alpha) return 0;
    uint64_t exact = rank_sum_depth(sums->row_count, sums->column_count, alpha);
    double share = 0.5 - normal_critical(alpha) * shift->share_error;
    return (uint64_t)fmin(fmax(ceil(share * (double)sums_count(sums)), 1), (double)exact);
}

bool shift_interval(const struct shift *shift, double alpha, double *low, double *high) {
    const struct sums *sums = &shift->sums;
    uint64_t depth =
        sums->triangular ? signed_rank_depth(sums->row_count, alpha) : unpaired_depth(shift, alpha);
    if (depth == 0) return false;
    *low = sums_select(sums, depth - 1);
    *high = sums_select(sums, sums_count(sums) - depth);
    return true;
}
