// From the samples of one metric to estimates, intervals and verdicts.
#include "base/sort.h"
#include "base/units.h"
#include "judge/parts.h"
#include "stats/holm.h"
#include "stats/looks.h"
#include "stats/mean.h"
#include "stats/ranks.h"
#include "stats/shift.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct estimate no_estimate = {NAN, NAN, NAN};

// Absorbs the error of going through logarithms, so that a value on a limit counts as within it.
#define SLACK 1e-12

static double level_of(const struct comparison *comparison) {
    double alpha = FALSE_ALARM_RATE;
    if (comparison->baseline->alpha > 0) alpha = fmin(alpha, comparison->baseline->alpha);
    if (comparison->variant->alpha > 0) alpha = fmin(alpha, comparison->variant->alpha);
    return alpha;
}

static double median_copy(const double *values, size_t count) {
    double *copy = memcpy(xcalloc(count, sizeof *copy), values, count * sizeof *copy);
    double median = median_of(copy, count);
    free(copy);
    return median;
}

static bool all_positive(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] <= 0) return false;
    return true;
}

// Equal ratios, and a ratio and its inverse, must tie exactly in the ranking.
static double log_ratio(double variant, double baseline) {
    double ratio = fmax(variant, baseline) / fmin(variant, baseline);
    if (isinf(ratio)) return log(variant) - log(baseline);
    return variant < baseline ? -log(ratio) : log(ratio);
}

// Logarithms, or values held where no sum of them overflows.
static void rescale(double *values, size_t count, bool logarithms) {
    for (size_t i = 0; i < count; i++)
        values[i] = logarithms ? log(values[i]) : fmax(fmin(values[i], DBL_MAX / 8), -DBL_MAX / 8);
}

static struct shift shift_of(const struct comparison *comparison, const struct sides *sides,
                             bool logarithms) {
    if (!comparison->paired || !logarithms) {
        rescale(sides->baseline, comparison->baseline_count, logarithms);
        rescale(sides->variant, comparison->variant_count, logarithms);
    }
    if (!comparison->paired)
        return shift_unpaired(sides->baseline, comparison->baseline_count, sides->variant,
                              comparison->variant_count);
    for (size_t i = 0; i < comparison->variant_count; i++)
        sides->variant[i] = logarithms ? log_ratio(sides->variant[i], sides->baseline[i])
                                       : sides->variant[i] - sides->baseline[i];
    return shift_paired(sides->variant, comparison->variant_count);
}

// The typical step of a series' last printed digit.
static double step_of(const struct series *series) {
    double sum = 0;
    vector_each(sample, &series->samples) sum += sample->step;
    return sum / (double)series->samples.count;
}

// How far rounding alone may have moved the shift: each side is uncertain by half a step.
static double blur_of(const struct comparison *comparison, bool logarithms) {
    double baseline = step_of(comparison->baseline), variant = step_of(comparison->variant);
    if (!logarithms) return (baseline + variant) / 2;
    double share = baseline / comparison->baseline_median + variant / comparison->variant_median;
    return -log1p(-fmin(share / 2, 0.99));
}

// Equal cells such as "12.K" would give an interval of no width, so none is narrower than the blur.
static struct estimate blurred(struct estimate estimate, double blur) {
    if (estimate.high - estimate.low < 2 * blur) {
        estimate.low = fmin(estimate.low, estimate.value - blur);
        estimate.high = fmax(estimate.high, estimate.value + blur);
    }
    return estimate;
}

static struct estimate interval_of(const struct shift *shift, double alpha, double blur) {
    struct estimate estimate = {shift->estimate, NAN, NAN};
    shift_interval(shift, alpha, &estimate.low, &estimate.high);
    return blurred(estimate, blur);
}

static struct estimate unscaled(struct estimate estimate, bool logarithms) {
    if (!logarithms) return estimate;
    return (struct estimate){exp(estimate.value), exp(estimate.low), exp(estimate.high)};
}

// `gate_family` is the number of comparisons to correct for, or 0 if no gate looks at this one.
static void measure(struct comparison *comparison, const struct sides *sides, size_t gate_family) {
    comparison->baseline_median = median_copy(sides->baseline, comparison->baseline_count);
    comparison->variant_median = median_copy(sides->variant, comparison->variant_count);
    bool logarithms = all_positive(sides->baseline, comparison->baseline_count) &&
                      all_positive(sides->variant, comparison->variant_count);
    struct shift shift = shift_of(comparison, sides, logarithms);
    double centre = shift_estimate(&shift), blur = blur_of(comparison, logarithms);
    struct estimate estimate = interval_of(&shift, comparison->alpha, blur);

    comparison->ratio = comparison->difference = no_estimate;
    comparison->corrected = comparison->corrected_mean = no_estimate;
    *(logarithms ? &comparison->ratio : &comparison->difference) = unscaled(estimate, logarithms);
    if (gate_family) {
        double alpha = comparison->alpha / (double)gate_family;
        comparison->corrected = unscaled(interval_of(&shift, alpha, blur), logarithms);
    }
    comparison->p = isnan(estimate.low) ? NAN : shift.p;
    comparison->least_p = shift.least_p;
    comparison->over_control = NAN;
    if (isnan(estimate.low)) {
        bool summary = comparison->baseline->summary_only || comparison->variant->summary_only;
        comparison->doubt = summary ? DOUBT_SUMMARY_ONLY : DOUBT_FEW_SAMPLES;
    } else {
        bool rounded =
            blur > 0 && (estimate.low == centre - blur || estimate.high == centre + blur);
        comparison->doubt = rounded ? DOUBT_ROUNDED : DOUBT_NOISE;
    }
}

// The mean of rates would hide the slow runs, so it is taken over their inverses: the time for each
// unit of work.
static void to_costs(double *values, size_t count, bool logarithms) {
    for (size_t i = 0; i < count; i++) values[i] = logarithms ? 1 / values[i] : -values[i];
}

static void measure_mean(struct comparison *comparison, const struct origins *origins,
                         size_t family) {
    // Among fewer runs, a stall cannot be told from a fault that strikes one run in five.
    enum { MANY_RUNS = 10 };
    struct sides sides = sides_again(comparison, origins, BOOT_MEAN);
    size_t m = comparison->baseline_count, n = comparison->variant_count;
    bool logarithms = !isnan(comparison->ratio.value);
    bool rate = comparison->variant->better == HIGHER_IS_BETTER;
    if (rate) {
        to_costs(sides.baseline, m, logarithms);
        to_costs(sides.variant, n, logarithms);
    }
    struct costs costs = {sides.baseline, sides.variant, m, n, comparison->paired, logarithms};
    struct mean_shift shift = mean_shift(&costs, comparison->alpha / (double)family,
                                         comparison->variant->samples.count >= MANY_RUNS);
    sides_free(&sides);
    struct estimate mean = rate ? (struct estimate){-shift.value, -shift.high, -shift.low}
                                : (struct estimate){shift.value, shift.low, shift.high};
    comparison->corrected_mean =
        unscaled(blurred(mean, blur_of(comparison, logarithms)), logarithms);
    comparison->forgave_stall = shift.forgave;
}

// The interval as a change from zero, and the margin on the same scale.
static struct estimate change_of(const struct comparison *comparison, double *margin) {
    const struct estimate *ratio = &comparison->ratio;
    if (!isnan(ratio->value))
        return (struct estimate){ratio->value - 1, ratio->low - 1, ratio->high - 1};
    *margin *= fabs(comparison->baseline_median);
    return comparison->difference;
}

// Supposes that the estimate holds, and that the interval narrows with the root of the count. It
// then either fits the margin or, at the corrected level, clears zero: whichever comes first.
static size_t rounds_to_settle(const struct comparison *comparison, double margin, size_t family) {
    double alpha = comparison->alpha / (double)family;
    size_t least = comparison->paired ? least_pairs(alpha) : least_per_side(alpha);
    if (comparison->doubt == DOUBT_FEW_SAMPLES) return least;
    if (comparison->doubt != DOUBT_NOISE) return 0;

    struct estimate change = change_of(comparison, &margin);
    double reach = (change.high - change.low) / 2, size = fabs(change.value);
    double target =
        fmax(margin - size, size * normal_critical(comparison->alpha) / normal_critical(alpha));
    double count =
        2 / (1 / (double)comparison->baseline_count + 1 / (double)comparison->variant_count);
    double needed = ceil(count * (reach / target) * (reach / target));
    if (!(needed < 1e9)) return 0;
    return (size_t)fmax(fmax(needed, round(count) + 1), (double)least);
}

static enum verdict verdict_of(const struct comparison *comparison, bool significant,
                               double margin) {
    struct estimate change = change_of(comparison, &margin);
    if (isnan(change.low)) return VERDICT_UNCLEAR;
    if (fmax(-change.low, change.high) <= margin * (1 + SLACK)) return VERDICT_SAME;
    bool within_rounding =
        comparison->doubt == DOUBT_ROUNDED && change.low <= SLACK && change.high >= -SLACK;
    bool straddles = change.low < -SLACK && change.high > SLACK;
    if (!significant || straddles || within_rounding) return VERDICT_UNCLEAR;
    // With many ties the estimate can be zero while the interval leans to one side.
    bool higher = (change.value != 0 ? change.value : change.low + change.high) > 0;
    return higher == (comparison->variant->better == HIGHER_IS_BETTER) ? VERDICT_BETTER
                                                                       : VERDICT_WORSE;
}

// Ranks cannot tell a small gap from a wide one, so among few samples they can never be sure enough
// for a large family. Student's test can, if the noise is roughly normal.
static bool passes_student(const struct comparison *comparison, const struct origins *origins,
                           size_t family) {
    struct sides sides = sides_again(comparison, origins, BOOT_MEDIAN);
    size_t m = comparison->baseline_count, n = comparison->variant_count;
    rescale(sides.baseline, m, !isnan(comparison->ratio.value));
    rescale(sides.variant, n, !isnan(comparison->ratio.value));
    struct costs costs = {sides.baseline, sides.variant, m, n, comparison->paired, false};
    struct mean_shift shift = mean_shift(&costs, comparison->alpha / (double)family, true);
    sides_free(&sides);
    return shift.low > 0 || shift.high < 0;
}

static bool has_slow_runs(const struct comparison *comparison, double margin) {
    const double far_more = 1.05;
    const struct estimate *mean = &comparison->corrected_mean;
    double typical = comparison->ratio.value;
    if (comparison->variant->better == HIGHER_IS_BETTER)
        return mean->high < 1 - margin && mean->value * far_more < typical;
    return mean->low > 1 + margin && mean->value > typical * far_more;
}

static bool is_gated(const struct judgement *judgement, const struct comparison *comparison) {
    vector_each(gate, &judgement->result->criteria.gates) {
        if (gate_covers(gate, comparison)) return true;
    }
    return false;
}

void decide_family(const struct judgement *judgement, struct comparison *comparisons, size_t count,
                   size_t family, const struct origins *origins) {
    if (family < count) family = count;
    double *adjusted = xcalloc(count, sizeof *adjusted);
    for (size_t i = 0; i < count; i++) {
        struct comparison *comparison = &comparisons[i];
        comparison->alpha = level_of(comparison);
        struct sides sides = sides_of(comparison, origins, comparison->alpha / (double)family);
        bool gated = is_gated(judgement, comparison);
        measure(comparison, &sides, gated ? family : 0);
        sides_free(&sides);
        if ((gated || comparison->leads) && !isnan(comparison->p))
            measure_mean(comparison, origins, family);
        // Races that stopped at different looks are put on one scale.
        adjusted[i] = fmin(comparison->p * FALSE_ALARM_RATE / comparison->alpha, 1);
    }
    holm_adjust(adjusted, count, family);

    double margin = judgement->result->criteria.margin;
    for (size_t i = 0; i < count; i++) {
        struct comparison *comparison = &comparisons[i];
        comparison->uncorrected =
            !isnan(comparison->p) && comparison->least_p > comparison->alpha / (double)family;
        bool significant = comparison->uncorrected ? comparison->p <= comparison->alpha &&
                                                         passes_student(comparison, origins, family)
                                                   : adjusted[i] <= FALSE_ALARM_RATE * (1 + SLACK);
        comparison->verdict = verdict_of(comparison, significant, margin);
        comparison->has_slow_runs = has_slow_runs(comparison, margin);
        if (comparison->has_slow_runs && comparison->verdict != VERDICT_WORSE) {
            comparison->verdict = VERDICT_UNCLEAR;
            comparison->doubt = DOUBT_SLOW_RUNS;
        }
        if (comparison->verdict == VERDICT_UNCLEAR)
            comparison->rounds_needed = rounds_to_settle(comparison, margin, family);
        else
            comparison->doubt = DOUBT_NONE;
    }
    free(adjusted);
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"unclear", "same", "better", "worse"};
    return names[verdict];
}

const char *comparison_counted(const struct comparison *comparison) {
    return comparison->paired ? "rounds" : comparison->by_boot ? "boots a side" : "runs a side";
}

char *comparison_reason(const struct comparison *comparison) {
    const char *counted = comparison_counted(comparison);
    switch (comparison->doubt) {
    case DOUBT_NONE:
    case DOUBT_COUNT:
        break;
    case DOUBT_NOISE:
        if (!comparison->rounds_needed) return xstrdup("the runs vary too much");
        return xformat("about %zu %s would settle it", comparison->rounds_needed, counted);
    case DOUBT_FEW_SAMPLES:
        return xformat("too few samples for an interval; a verdict needs %zu %s",
                       comparison->rounds_needed, counted);
    case DOUBT_SUMMARY_ONLY:
        return xstrdup("the file has only summaries; an interval needs the runs themselves");
    case DOUBT_ROUNDED:
        if (comparison->variant->tree)
            return xformat("the kernel counts memory in steps of %s, too coarse to tell",
                           format_size(step_of(comparison->variant)).text);
        return xstrdup("the file's figures are rounded too coarsely to tell");
    case DOUBT_SLOW_RUNS:
        return xstrdup("the typical run is not shown to be worse, but some are much slower");
    case DOUBT_DRIFT:
        return xformat("%s, which could explain the outcome; race both sides in one command",
                       comparison->drift_source == DRIFT_BY_CONTROLS
                           ? "the control moved"
                           : "the machine's speed or load changed between the races");
    }
    return NULL;
}
