// Decides what one sample is: a round that both sides ran, a whole boot, or a single run.
#include "base/sort.h"
#include "judge/parts.h"
#include "stats/shift.h"

struct origins origins_of(const struct result *result) {
    size_t count = result->sources.count;
    struct origins origins = {xcalloc(count, sizeof(size_t)), xcalloc(count, sizeof(size_t))};
    struct index names = {0};
    for (size_t i = 0; i < count; i++) {
        const struct source *source = &result->sources.items[i];
        const char *boot = facts_get(&source->environment, FACT_BOOT);
        origins.race[i] = source->race ? index_add(&names, source->race) : NOT_FOUND;
        // A race lies within one boot, so it stands for a boot that was not recorded.
        origins.boot[i] = boot ? index_add(&names, boot) : origins.race[i];
    }
    index_free(&names);
    return origins;
}

void origins_free(struct origins *origins) {
    free(origins->race);
    free(origins->boot);
}

struct keyed {
    uint64_t key;
    double value;
};
typedef VECTOR(struct keyed) keyed_list;

static int by_key(const void *a, const void *b) {
    uint64_t x = ((const struct keyed *)a)->key, y = ((const struct keyed *)b)->key;
    return (x > y) - (x < y);
}

static void sort_by_key(keyed_list *list) {
    sort_items(list->items, list->count, sizeof *list->items, by_key);
}

// The samples that were taken in rounds, by race and round. None if a round comes twice.
static keyed_list by_round(const struct series *series, const struct origins *origins) {
    keyed_list list = {0};
    vector_each(sample, &series->samples) {
        uint64_t race = origins->race[sample->source];
        if (race == NOT_FOUND || sample->round < 0) continue;
        vector_push(&list, (struct keyed){race << 32 | (uint32_t)sample->round, sample->value});
    }
    sort_by_key(&list);
    for (size_t i = 1; i < list.count; i++)
        if (list.items[i - 1].key == list.items[i].key) list.count = 0;
    return list;
}

static bool take_pairs(struct comparison *comparison, const struct origins *origins,
                       const struct sides *sides) {
    keyed_list baseline = by_round(comparison->baseline, origins);
    keyed_list variant = by_round(comparison->variant, origins);
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < baseline.count && j < variant.count;) {
        uint64_t a = baseline.items[i].key, b = variant.items[j].key;
        if (a == b) {
            sides->baseline[pairs] = baseline.items[i].value;
            sides->variant[pairs++] = variant.items[j].value;
        }
        i += a <= b;
        j += b <= a;
    }
    vector_free(&baseline);
    vector_free(&variant);
    // A few shared rounds are not worth most of the samples on both sides.
    if (2 * pairs < comparison->baseline_count && 2 * pairs < comparison->variant_count)
        return false;
    comparison->baseline_count = comparison->variant_count = pairs;
    return true;
}

static double mean_of(const double *values, size_t count) {
    double mean = 0;
    for (size_t i = 0; i < count; i++) mean += values[i] / (double)count;
    return mean;
}

// Writes each boot's figure to `values` and returns their number; 0 if a sample's boot is unknown.
static size_t take_boots(const struct series *series, const struct origins *origins,
                         enum boot_figure figure, double *values) {
    vector_each(sample, &series->samples) {
        if (origins->boot[sample->source] == NOT_FOUND) return 0;
    }
    keyed_list list = {0};
    vector_each(sample, &series->samples)
        vector_push(&list, (struct keyed){origins->boot[sample->source], sample->value});
    sort_by_key(&list);
    size_t boots = 0;
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        for (; end < list.count && list.items[end].key == list.items[first].key; end++)
            values[end] = list.items[end].value;
        values[boots++] = figure == BOOT_MEAN ? mean_of(values + first, end - first)
                                              : median_of(values + first, end - first);
    }
    vector_free(&list);
    return boots;
}

static void take_runs(const struct series *series, double *values) {
    vector_each(sample, &series->samples) *values++ = sample->value;
}

static struct sides sides_new(struct comparison *comparison) {
    comparison->baseline_count = comparison->baseline->samples.count;
    comparison->variant_count = comparison->variant->samples.count;
    return (struct sides){xcalloc(comparison->baseline_count, sizeof(double)),
                          xcalloc(comparison->variant_count, sizeof(double))};
}

void sides_free(struct sides *sides) {
    free(sides->baseline);
    free(sides->variant);
}

struct sides sides_again(const struct comparison *comparison, const struct origins *origins,
                         enum boot_figure figure) {
    struct comparison copy = *comparison;
    struct sides sides = sides_new(&copy);
    if (copy.paired) {
        take_pairs(&copy, origins, &sides);
    } else if (copy.by_boot) {
        take_boots(copy.baseline, origins, figure, sides.baseline);
        take_boots(copy.variant, origins, figure, sides.variant);
    } else {
        take_runs(copy.baseline, sides.baseline);
        take_runs(copy.variant, sides.variant);
    }
    return sides;
}

struct sides sides_of(struct comparison *comparison, const struct origins *origins,
                      double boot_alpha) {
    struct sides sides = sides_new(comparison);
    comparison->paired = take_pairs(comparison, origins, &sides);
    if (comparison->paired) return sides;

    size_t baseline_boots = take_boots(comparison->baseline, origins, BOOT_MEDIAN, sides.baseline);
    size_t variant_boots = take_boots(comparison->variant, origins, BOOT_MEDIAN, sides.variant);
    if (baseline_boots && variant_boots) {
        comparison->baseline_boots = baseline_boots;
        comparison->variant_boots = variant_boots;
        comparison->by_boot = shift_unpaired_least_p(baseline_boots, variant_boots) <= boot_alpha;
    }
    if (comparison->by_boot) {
        comparison->baseline_count = baseline_boots;
        comparison->variant_count = variant_boots;
    } else {
        take_runs(comparison->baseline, sides.baseline);
        take_runs(comparison->variant, sides.variant);
    }
    return sides;
}
