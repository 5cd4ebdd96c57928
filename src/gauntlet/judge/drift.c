// Samples that were not taken in the same rounds met different machines. This finds how much of
// their ratio that may explain: from the controls if there are any, else from the races' records.
#include "base/text.h"
#include "judge/parts.h"
#include "model/machine_state.h"
#include "model/metric.h"

#include <math.h>

// A program's own figure may be anything, so it counts unless its unit says otherwise.
static bool follows_speed(const struct series *series) {
    if (text_equal(series->unit, "s")) return true;
    if (metric_is_built_in(series->metric)) return false;
    return !text_equal(series->unit, "B") && !text_equal(series->unit, "allocs/op");
}

static struct estimate inverse(struct estimate ratio) {
    return (struct estimate){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

// From a ratio of costs to one of the series' own figures, or back.
static struct estimate as_cost(const struct series *series, struct estimate ratio) {
    return series->better == HIGHER_IS_BETTER ? inverse(ratio) : ratio;
}

// One variant's controls, as logarithms of cost.
struct control_sums {
    struct estimate sum;
    double least, most;
    size_t count;
    bool moved;
};

static void add_control(struct control_sums *sums, const struct comparison *control) {
    struct estimate cost = as_cost(control->variant, control->ratio);
    if (!control->leads || !follows_speed(control->variant) || isnan(cost.value)) return;
    sums->sum.value += log(cost.value);
    sums->sum.low += log(cost.low);
    sums->sum.high += log(cost.high);
    sums->least = sums->count ? fmin(sums->least, log(cost.value)) : log(cost.value);
    sums->most = sums->count ? fmax(sums->most, log(cost.value)) : log(cost.value);
    sums->count++;
    sums->moved |= control->verdict == VERDICT_BETTER || control->verdict == VERDICT_WORSE;
}

// Controls that disagree leave the drift in doubt, however sure each one is.
static struct estimate cost_of_controls(const struct control_sums *sums) {
    double count = (double)sums->count, value = exp(sums->sum.value / count);
    if (isnan(sums->sum.low)) return (struct estimate){value, NAN, NAN};
    return (struct estimate){value, exp(fmin(sums->sum.low / count, sums->least)),
                             exp(fmax(sums->sum.high / count, sums->most))};
}

// The mean over the series' samples; false if any comes from a race with no record.
static bool state_behind(const struct result *result, const struct series *series,
                         struct machine_state *mean) {
    *mean = (struct machine_state){0};
    struct machine_state state = {0};
    for (size_t i = 0; i < series->samples.count; i++) {
        uint32_t source = series->samples.items[i].source;
        bool known = i > 0 && source == series->samples.items[i - 1].source;
        if (!known && !machine_state_read(&result->sources.items[source].environment, &state))
            return false;
        mean->speed += state.speed / (double)series->samples.count;
        mean->speed_error += state.speed_error / (double)series->samples.count;
        mean->busy += state.busy / (double)series->samples.count;
    }
    return true;
}

static double median_beside(const struct result *result, const struct series *series,
                            const char *metric) {
    const struct series *other = result_find(result, series->benchmark, series->variant, metric);
    return other ? series_median(other) : NAN;
}

// The most of a run's time that it can have spent on a CPU or waiting for one. A sleep is no slower
// on a slow machine. A client's own CPU time says nothing of its server's.
static double computing_share(const struct result *result, const struct series *series,
                              struct machine_state state) {
    if (!text_equal(series->metric, "wall") || !isnan(median_beside(result, series, "server-cpu")))
        return 1;
    double cpu = median_beside(result, series, "user") + median_beside(result, series, "system");
    return fmin(cpu / series_median(series) / (1 - state.busy), 1);
}

// The runner's other times are CPU time, which a wait for a CPU does not add to.
static bool includes_waiting(const struct series *series) {
    return !metric_is_built_in(series->metric) || text_equal(series->metric, "wall") ||
           text_equal(series->metric, "stall");
}

// What the second machine may have cost, from no change at all up to the whole of the difference.
static bool cost_of_machine(const struct result *result, const struct comparison *comparison,
                            struct estimate *cost) {
    struct machine_state before, after;
    if (!state_behind(result, comparison->baseline, &before) ||
        !state_behind(result, comparison->variant, &after))
        return false;
    double share = fmax(computing_share(result, comparison->baseline, before),
                        computing_share(result, comparison->variant, after));
    const double one_sided_95 = 1.645;
    double doubt = exp(one_sided_95 * hypot(before.speed_error, after.speed_error));
    double slowing = before.speed / after.speed;
    double crowding =
        includes_waiting(comparison->variant) ? (1 - before.busy) / (1 - after.busy) : 1;
    // A program may feel either cause without the other, so they must not cancel.
    double faster = 1 / (fmin(slowing / doubt, 1) * fmin(crowding, 1));
    double slower = fmax(slowing * doubt, 1) * fmax(crowding, 1);
    *cost = (struct estimate){1, 1 / (1 + share * (faster - 1)), 1 + share * (slower - 1)};
    return true;
}

struct estimate without_drift(const struct comparison *comparison, struct estimate ratio) {
    const struct estimate *drift = &comparison->drift;
    if (comparison->drift_source == DRIFT_UNKNOWN) return ratio;
    if (comparison->drift_source == DRIFT_BY_RECORD)
        return (struct estimate){ratio.value, ratio.low / drift->high, ratio.high / drift->low};
    // The controls' errors are independent of this one's, so the two add as squares.
    double value = ratio.value / drift->value;
    double down = hypot(log(ratio.value / ratio.low), log(drift->high / drift->value));
    double up = hypot(log(ratio.high / ratio.value), log(drift->value / drift->low));
    return (struct estimate){value, value / exp(down), value * exp(up)};
}

static void withhold_if_explained(struct comparison *comparison, double margin) {
    struct estimate own = without_drift(comparison, comparison->ratio);
    bool stands = comparison->verdict == VERDICT_SAME
                      ? own.low >= 1 - margin && own.high <= 1 + margin
                  : comparison->ratio.value > 1 ? own.low >= 1
                                                : own.high <= 1;
    if (stands || comparison->verdict == VERDICT_UNCLEAR) return;
    comparison->verdict = VERDICT_UNCLEAR;
    comparison->doubt = DOUBT_DRIFT;
}

// Then the machine is what a verdict is about, though a gate still asks about the program.
static bool on_other_hardware(const struct result *result, const struct comparison *comparison) {
    const struct source *sources = result->sources.items;
    return !text_equal(
        facts_get(&sources[comparison->baseline->samples.items->source].environment, FACT_CPU),
        facts_get(&sources[comparison->variant->samples.items->source].environment, FACT_CPU));
}

void allow_for_drift(struct judgement *judgement) {
    const struct result *result = judgement->result;
    struct control_sums *controls = xcalloc(index_count(&result->variants), sizeof *controls);
    vector_each(comparison, &judgement->comparisons) {
        if (comparison->is_control)
            add_control(&controls[comparison->variant->variant_id], comparison);
    }
    vector_each(comparison, &judgement->comparisons) {
        const struct series *series = comparison->variant;
        if (comparison->paired || isnan(comparison->ratio.low) || !follows_speed(series)) continue;
        const struct control_sums *own = &controls[series->variant_id];
        struct estimate cost;
        bool doubts_verdict;
        if (own->count) {
            cost = cost_of_controls(own);
            comparison->drift_source = DRIFT_BY_CONTROLS;
            doubts_verdict = own->moved && !comparison->is_control;
        } else if (cost_of_machine(result, comparison, &cost)) {
            comparison->drift_source = DRIFT_BY_RECORD;
            doubts_verdict = !on_other_hardware(result, comparison);
        } else {
            continue;
        }
        comparison->drift = as_cost(series, cost);
        if (doubts_verdict) withhold_if_explained(comparison, result->criteria.margin);
    }
    free(controls);
}
