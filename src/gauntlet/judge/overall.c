// Figures across benchmarks: ratios over the controls, and geometric means with their intervals.
#include "base/sort.h"
#include "judge/parts.h"
#include "stats/looks.h"
#include "stats/ranks.h"

#include <math.h>
#include <string.h>

// The geometric mean of ratios, each turned to the direction of the first.
struct mean {
    double logs;
    size_t count;
    enum direction better;
};

static double facing(double ratio, enum direction from, enum direction to) {
    return from == to ? ratio : 1 / ratio;
}

static void mean_add(struct mean *mean, double ratio, enum direction better) {
    if (!isfinite(log(ratio))) return;
    if (mean->count++ == 0) mean->better = better;
    mean->logs += log(facing(ratio, better, mean->better));
}

static double mean_of(const struct mean *mean, enum direction better) {
    return mean->count ? facing(exp(mean->logs / (double)mean->count), mean->better, better) : NAN;
}

typedef VECTOR(double) double_list;

// The error of a sum of log ratios. Independent errors add as squares. But one slow spell or one
// unlucky boot falls on many benchmarks at once, so errors are also added sample by sample.
struct joint_error {
    double down, up; // the sums of the squares of the intervals' reaches; NAN if one has none
    double_list by_sample[2]; // for the baseline's samples and the variant's, or for the rounds
};

// The sums for one variant on one metric.
struct tally {
    const struct series *first;
    struct mean ratios, over_control;
    struct joint_error error;
    size_t verdicts[4];
    enum verdict last_verdict;
    bool drifted; // a verdict was withheld for drift, which the interval knows nothing of
};

struct tallies {
    struct index keys;
    VECTOR(struct tally) all;
};

static struct tally *tally_for(struct tallies *tallies, const struct series *series) {
    uint32_t key[] = {series->metric_id, series->variant_id};
    size_t number = index_add_bytes(&tallies->keys, key, sizeof key);
    if (number >= tallies->all.count) {
        vector_push(&tallies->all, (struct tally){.first = series});
        return vector_last(&tallies->all);
    }
    return &tallies->all.items[number];
}

static void tallies_free(struct tallies *tallies) {
    vector_each(tally, &tallies->all) {
        vector_free(&tally->error.by_sample[0]);
        vector_free(&tally->error.by_sample[1]);
    }
    index_free(&tallies->keys);
    vector_free(&tallies->all);
}

void relate_to_controls(struct judgement *judgement) {
    const string_list *controls = &judgement->result->criteria.controls;
    if (controls->count == 0) return;
    struct index names = {0};
    vector_each(control, controls) index_add(&names, *control);
    struct tallies tallies = {0};
    vector_each(comparison, &judgement->comparisons) {
        const struct series *series = comparison->variant;
        comparison->is_control = index_find(&names, series->benchmark) != NOT_FOUND;
        // An allocator may well change a control's memory; only its leading metric must hold still.
        if (comparison->is_control && comparison->leads)
            mean_add(&tally_for(&tallies, series)->ratios, comparison->ratio.value, series->better);
    }
    vector_each(comparison, &judgement->comparisons) {
        const struct mean *control = &tally_for(&tallies, comparison->variant)->ratios;
        comparison->over_control =
            comparison->ratio.value / mean_of(control, comparison->variant->better);
    }
    tallies_free(&tallies);
    index_free(&names);
}

// Makes each value its part in the error of their mean, and returns the sum of the parts' squares.
static double centre(double *values, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++) {
        values[i] = (values[i] - mean) / (double)count;
        squares += values[i] * values[i];
    }
    return squares;
}

static void add_scaled(double_list *sums, const double *values, size_t count, double scale) {
    while (sums->count < count) vector_push(sums, 0);
    for (size_t i = 0; i < count; i++) sums->items[i] += scale * values[i];
}

// Shares out `reach` among the comparison's samples, so that the shares' squares add up to its own.
static void add_by_sample(struct joint_error *error, const struct comparison *comparison,
                          const struct origins *origins, double reach) {
    struct sides sides = sides_again(comparison, origins, BOOT_MEDIAN);
    size_t m = comparison->baseline_count, n = comparison->variant_count;
    for (size_t i = 0; i < m; i++) sides.baseline[i] = -log(sides.baseline[i]);
    for (size_t i = 0; i < n; i++)
        sides.variant[i] = log(sides.variant[i]) + (comparison->paired ? sides.baseline[i] : 0);
    if (comparison->paired) m = 0;
    double squares = centre(sides.baseline, m) + centre(sides.variant, n);
    if (squares > 0) {
        add_scaled(&error->by_sample[0], sides.baseline, m, reach / sqrt(squares));
        add_scaled(&error->by_sample[1], sides.variant, n, reach / sqrt(squares));
    }
    sides_free(&sides);
}

static void add_error(struct tally *tally, const struct comparison *comparison,
                      const struct origins *origins) {
    const struct estimate *ratio = &comparison->ratio;
    if (!isfinite(log(ratio->value))) return;
    bool turned = comparison->variant->better != tally->ratios.better;
    double down = log(ratio->value / ratio->low), up = log(ratio->high / ratio->value);
    tally->error.down += turned ? up * up : down * down;
    tally->error.up += turned ? down * down : up * up;
    if (origins && !isnan(tally->error.down))
        add_by_sample(&tally->error, comparison, origins,
                      (turned ? -1 : 1) * sqrt((down * down + up * up) / 2));
}

static struct estimate interval_of(const struct tally *tally) {
    const struct joint_error *error = &tally->error;
    double together = 0, apart = (error->down + error->up) / 2;
    for (size_t side = 0; side < COUNT_OF(error->by_sample); side++)
        vector_each(sum, &error->by_sample[side]) together += *sum * *sum;
    double scale = (together > apart ? sqrt(together / apart) : 1) / (double)tally->ratios.count;
    double value = mean_of(&tally->ratios, tally->ratios.better);
    return (struct estimate){value, value / exp(scale * sqrt(error->down)),
                             value * exp(scale * sqrt(error->up))};
}

// A difference must show with the interval widened for the number of variants (Bonferroni).
static enum verdict verdict_of(const struct judgement *judgement, const struct tally *tally,
                               struct estimate ratio, size_t family) {
    if (tally->ratios.count == 1) return tally->last_verdict;
    if (tally->drifted) return VERDICT_UNCLEAR;
    double margin = judgement->result->criteria.margin;
    if (ratio.low >= 1 - margin && ratio.high <= 1 + margin) return VERDICT_SAME;
    double widening =
        normal_critical(FALSE_ALARM_RATE / (double)family) / normal_critical(FALSE_ALARM_RATE);
    double reach = fabs(log(ratio.value / (ratio.value > 1 ? ratio.low : ratio.high)));
    if (!(fabs(log(ratio.value)) > widening * reach)) return VERDICT_UNCLEAR;
    return (ratio.value > 1) == (tally->ratios.better == HIGHER_IS_BETTER) ? VERDICT_BETTER
                                                                           : VERDICT_WORSE;
}

static int by_metric_and_variant(const void *a, const void *b) {
    const struct series *x = ((const struct tally *)a)->first,
                        *y = ((const struct tally *)b)->first;
    if (x->metric_id != y->metric_id) return x->metric_id < y->metric_id ? -1 : 1;
    return (x->variant_id > y->variant_id) - (x->variant_id < y->variant_id);
}

void find_overall(struct judgement *judgement) {
    struct tallies tallies = {0};
    struct origins origins = origins_of(judgement->result);
    bool several = index_count(&judgement->result->benchmarks) > 1;
    vector_each(comparison, &judgement->comparisons) {
        struct tally *tally = tally_for(&tallies, comparison->variant);
        mean_add(&tally->ratios, comparison->ratio.value, comparison->variant->better);
        mean_add(&tally->over_control, comparison->over_control, comparison->variant->better);
        add_error(tally, comparison, several ? &origins : NULL);
        tally->verdicts[comparison->verdict]++;
        if (isfinite(log(comparison->ratio.value))) tally->last_verdict = comparison->verdict;
        tally->drifted |= comparison->doubt == DOUBT_DRIFT;
    }
    origins_free(&origins);
    sort_items(tallies.all.items, tallies.all.count, sizeof(struct tally), by_metric_and_variant);
    size_t *family = xcalloc(index_count(&judgement->result->metrics), sizeof *family);
    vector_each(tally, &tallies.all) family[tally->first->metric_id]++;
    vector_each(tally, &tallies.all) {
        if (tally->ratios.count == 0) continue;
        struct estimate ratio = interval_of(tally);
        struct overall overall = {
            .metric = tally->first->metric,
            .variant = tally->first->variant,
            .better = tally->ratios.better,
            .ratio = ratio.value,
            .low = ratio.low,
            .high = ratio.high,
            .over_control = mean_of(&tally->over_control, tally->ratios.better),
            .verdict = verdict_of(judgement, tally, ratio, family[tally->first->metric_id]),
            .benchmarks = tally->ratios.count,
        };
        memcpy(overall.verdicts, tally->verdicts, sizeof overall.verdicts);
        vector_push(&judgement->overall, overall);
    }
    free(family);
    tallies_free(&tallies);
}
