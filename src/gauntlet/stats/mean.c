#include "stats/mean.h"

#include "base/alloc.h"
#include "base/sort.h"
#include "stats/student.h"

#include <math.h>
#include <stdlib.h>

// Normal noise goes this many median deviations above its median once in a million runs.
#define STALL_DEVIATIONS 7

// How far each value lies above where stalls begin. A new array.
static double *excesses(const double *values, size_t count) {
    double *excess = xcalloc(count, sizeof *excess);
    for (size_t i = 0; i < count; i++) excess[i] = values[i];
    double median = median_of(excess, count);
    for (size_t i = 0; i < count; i++) excess[i] = fabs(values[i] - median);
    double fence = median + STALL_DEVIATIONS * median_of(excess, count);
    for (size_t i = 0; i < count; i++) excess[i] = values[i] - fence;
    return excess;
}

// Within a round, a run is measured against its partner, so that drift makes no stalls.
static double *paired_excesses(const double *own, const double *other, const struct costs *costs) {
    double *leads = xcalloc(costs->variant_count, sizeof *leads);
    for (size_t i = 0; i < costs->variant_count; i++)
        leads[i] = costs->as_ratio ? log(own[i]) - log(other[i]) : own[i] - other[i];
    double *excess = excesses(leads, costs->variant_count);
    free(leads);
    return excess;
}

struct side {
    const double *values;
    size_t count;
    double *excess;
    bool *left_out; // paired sides share it
};

static bool leave_out_worst(const struct side *side) {
    size_t worst = 0;
    for (size_t i = 0; i < side->count; i++)
        if (side->excess[i] > side->excess[worst]) worst = i;
    if (side->excess[worst] > 0) side->left_out[worst] = true;
    return side->excess[worst] > 0;
}

static double kept_count(const struct side *side) {
    double count = 0;
    for (size_t i = 0; i < side->count; i++) count += !side->left_out[i];
    return count;
}

static double mean_of(const struct side *side) {
    double mean = 0, count = kept_count(side);
    for (size_t i = 0; i < side->count; i++)
        if (!side->left_out[i]) mean += side->values[i] / count;
    return mean;
}

static double deviation(double value, double mean, bool as_ratio) {
    return as_ratio ? value / mean - 1 : value - mean;
}

// The variance of the side's mean; or, given a partner, that of the difference between the two.
static double variance_of_mean(const struct side *side, const struct side *partner, bool as_ratio) {
    double mean = mean_of(side), partner_mean = partner ? mean_of(partner) : 0, squares = 0;
    for (size_t i = 0; i < side->count; i++) {
        if (side->left_out[i]) continue;
        double off = deviation(side->values[i], mean, as_ratio);
        if (partner) off -= deviation(partner->values[i], partner_mean, as_ratio);
        squares += off * off;
    }
    double count = kept_count(side);
    return squares / (count - 1) / count;
}

static struct mean_shift interval(const struct costs *costs, const struct side *baseline,
                                  const struct side *variant, double alpha) {
    double m = kept_count(baseline), n = kept_count(variant);
    double value = costs->as_ratio ? log(mean_of(variant)) - log(mean_of(baseline))
                                   : mean_of(variant) - mean_of(baseline);
    if (m < 2 || n < 2) return (struct mean_shift){value, NAN, NAN, false};
    double a = costs->paired ? 0 : variance_of_mean(baseline, NULL, costs->as_ratio);
    double b = variance_of_mean(variant, costs->paired ? baseline : NULL, costs->as_ratio);
    double reach = a + b;
    if (reach > 0 && isfinite(reach)) {
        double share = a / (a + b); // Welch's degrees of freedom, in a form that cannot overflow
        double freedom = 1 / (share * share / (m - 1) + (1 - share) * (1 - share) / (n - 1));
        reach = student_critical(alpha, freedom) * sqrt(a + b);
    }
    return (struct mean_shift){value, value - reach, value + reach, false};
}

struct mean_shift mean_shift(const struct costs *costs, double alpha, bool forgiving) {
    size_t m = costs->baseline_count, n = costs->variant_count;
    bool *left_out = xcalloc(m + n, sizeof *left_out);
    struct side baseline = {costs->baseline, m, NULL, left_out};
    struct side variant = {costs->variant, n, NULL, costs->paired ? left_out : left_out + m};
    baseline.excess = costs->paired ? paired_excesses(baseline.values, variant.values, costs)
                                    : excesses(baseline.values, m);
    variant.excess = costs->paired ? paired_excesses(variant.values, baseline.values, costs)
                                   : excesses(variant.values, n);
    bool forgave = forgiving && leave_out_worst(&variant);
    if (forgiving) leave_out_worst(&baseline);
    struct mean_shift shift = interval(costs, &baseline, &variant, alpha);

    // The baseline's stalls widen the interval, yet can only flatter the variant. So an upper bound
    // without them holds too, and may be tighter.
    bool more_stalls = false;
    for (size_t i = 0; i < m; i++) {
        more_stalls |= baseline.excess[i] > 0 && !left_out[i];
        left_out[i] |= baseline.excess[i] > 0;
    }
    if (more_stalls)
        shift.high = fmin(shift.high, interval(costs, &baseline, &variant, alpha).high);
    shift.forgave = forgave;
    free(baseline.excess);
    free(variant.excess);
    free(left_out);
    return shift;
}
