#include "base/units.h"
#include "race/heat.h"
#include "stats/student.h"

#include <math.h>

#define FALSE_ALARMS 0.01 // at each comparison of the two kinds of round, over all variants
#define TOLERANCE 0.005   // in the logarithm of the ratio
// Copies that run until a time on the clock do half the work at most. Drift explains far less.
#define LEAST_SHARE_OF_WORK 0.7

// The mean of a variant's log ratios to the baseline, and the variance of that mean.
struct mean {
    double value, variance, count;
};

// Both series have a sample for each round until their variant failed.
static struct mean mean_log_ratio(const struct series *variant, const struct series *baseline) {
    struct mean mean = {0};
    double squares = 0;
    for (size_t i = 0; variant && baseline && i < variant->samples.count; i++) {
        if (i == baseline->samples.count) break;
        double value = log(variant->samples.items[i].value / baseline->samples.items[i].value);
        double step = value - mean.value;
        mean.value += step / ++mean.count;
        squares += step * (value - mean.value);
    }
    if (mean.count > 1) mean.variance = squares / (mean.count - 1) / mean.count;
    return mean;
}

// Welch's test, since turns have far less spread.
static bool differ(struct mean a, struct mean b, double alpha) {
    double variance = a.variance + b.variance, gap = fabs(a.value - b.value) - TOLERANCE;
    if (a.count < 2 || b.count < 2 || !(variance > 0) || gap <= 0) return false;
    double freedom =
        variance * variance /
        (a.variance * a.variance / (a.count - 1) + b.variance * b.variance / (b.count - 1));
    return student_p(gap / sqrt(variance), freedom) < alpha;
}

static struct mean ratio_in(const struct race *race, const struct heat *heat,
                            const struct result *from, size_t variant) {
    return mean_log_ratio(heat_series(race, heat, from, variant, METRIC_WALL),
                          heat_series(race, heat, from, race->baseline, METRIC_WALL));
}

// The CPU time of its typical run in turns, over that of its cheapest ordinary one.
static double share_of_work(const struct race *race, const struct heat *heat, size_t variant) {
    const struct series *in_turns = heat_series(race, heat, race->result, variant, METRIC_CPU);
    const struct series *alone = heat_series(race, heat, heat->turns.ordinary, variant, METRIC_CPU);
    if (!in_turns || !in_turns->turns || !alone) return NAN;
    double least = INFINITY;
    vector_each(sample, &alone->samples) least = fmin(least, sample->value);
    return least < 2 * TURN_SECONDS ? NAN : series_median(in_turns) / least;
}

char *turns_disagreement(const struct race *race, const struct heat *heat) {
    size_t count = race->plan->variants.count;
    for (size_t i = 0; i < count; i++) {
        const char *name = race->plan->variants.items[i].name;
        double share = share_of_work(race, heat, i);
        if (share < LEAST_SHARE_OF_WORK)
            return xformat("%s used only %s as much CPU time in turns as by itself, as when a "
                           "program goes by the clock",
                           name, format_percent(share).text);
        struct mean in_turns = ratio_in(race, heat, race->result, i);
        struct mean alone = ratio_in(race, heat, heat->turns.ordinary, i);
        if (i != race->baseline && differ(in_turns, alone, FALSE_ALARMS / (double)(count - 1)))
            return xformat("the two disagree on the ratio of %s, which was %.3f in turns and %.3f "
                           "in ordinary runs, as when a program goes by the clock or its copies "
                           "disturb each other",
                           name, exp(in_turns.value), exp(alone.value));
    }
    return NULL;
}
