// Figures across benchmarks: controls, overall means, and what only one side has.
#include "base/sort.h"
#include "base/text.h"
#include "judge/parts.h"

#include <math.h>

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

// The sums for one variant on one metric.
struct tally {
    const struct series *first;
    struct mean ratios, over_control;
    size_t verdicts[4];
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

static int by_metric_and_variant(const void *a, const void *b) {
    const struct series *x = ((const struct tally *)a)->first,
                        *y = ((const struct tally *)b)->first;
    if (x->metric_id != y->metric_id) return x->metric_id < y->metric_id ? -1 : 1;
    return (x->variant_id > y->variant_id) - (x->variant_id < y->variant_id);
}

void find_overall(struct judgement *judgement) {
    struct tallies tallies = {0};
    vector_each(comparison, &judgement->comparisons) {
        struct tally *tally = tally_for(&tallies, comparison->variant);
        mean_add(&tally->ratios, comparison->ratio.value, comparison->variant->better);
        mean_add(&tally->over_control, comparison->over_control, comparison->variant->better);
        tally->verdicts[comparison->verdict]++;
    }
    sort_items(tallies.all.items, tallies.all.count, sizeof(struct tally), by_metric_and_variant);
    vector_each(tally, &tallies.all) {
        if (tally->ratios.count == 0) continue;
        struct overall overall = {
            .metric = tally->first->metric,
            .variant = tally->first->variant,
            .better = tally->ratios.better,
            .ratio = mean_of(&tally->ratios, tally->ratios.better),
            .over_control = mean_of(&tally->over_control, tally->ratios.better),
            .benchmarks = tally->ratios.count,
        };
        memcpy(overall.verdicts, tally->verdicts, sizeof overall.verdicts);
        vector_push(&judgement->overall, overall);
    }
    tallies_free(&tallies);
}

bool has_samples(const struct result *result, const struct series *like, size_t variant) {
    const struct series *series =
        result_find_ids(result, like->benchmark_id, variant, like->metric_id);
    return series && series->samples.count;
}

void find_unmatched(struct judgement *judgement) {
    // A sparse table could otherwise list far more gaps than it has samples.
    enum { MOST_LISTED = 100000 };
    const struct result *result = judgement->result;
    size_t baseline = index_find(&result->variants, judgement->baseline);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (judgement->unmatched.count >= MOST_LISTED) return;
        if (series->metric_id != judgement->leading_metric[series->benchmark_id]) continue;
        if (series->samples.count == 0) continue;
        bool is_baseline = series->variant_id == baseline;
        size_t end = is_baseline ? index_count(&result->variants) : baseline + 1;
        for (size_t other = is_baseline ? 0 : baseline; other < end; other++)
            if (!has_samples(result, series, other))
                vector_push(&judgement->unmatched,
                            (struct unmatched){series->benchmark, series->variant,
                                               index_key(&result->variants, other)});
    }
}
