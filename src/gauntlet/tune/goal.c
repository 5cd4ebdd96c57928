#include "tune/goal.h"

#include "base/text.h"
#include "base/units.h"
#include "model/metric.h"
#include "trial/readings.h"
#include "tune/search.h"

#include <math.h>

#define DEFAULT_MEMORY_BOUND 0.10
#define DEFAULT_SPEED_BOUND 0.05

static struct tuning_bound *bound_on(const struct tuning *tuning, const char *metric) {
    vector_each(bound, &tuning->keep)
        if (text_equal(bound->metric, metric)) return bound;
    return NULL;
}

void goal_keep(struct tuning *tuning, const char *metric, double limit) {
    struct tuning_bound *bound = bound_on(tuning, metric);
    if (!bound) bound = schema_append(&tuning_bound_schema, &tuning->keep);
    string_set(&bound->metric, metric);
    bound->limit = limit;
}

// NULL if no run will give it.
static const struct reading *find_metric(const reading_list *readings, const char *metric,
                                         bool has_server, struct error *error) {
    if (has_server && text_equal(metric, own_metrics[METRIC_PEAK_RSS].name)) {
        error_format(error, "%s is the client's, which no setting reaches; write %s", metric,
                     own_metrics[METRIC_SERVER_PEAK_RSS].name);
        return NULL;
    }
    struct buffer names = {0};
    const struct reading *found = NULL;
    vector_each(reading, readings) {
        if (text_equal(reading->metric, metric)) found = reading;
        buffer_printf(&names, "%s%s", names.length ? ", " : "", reading->metric);
    }
    if (!found)
        error_format(error, "there is no metric \"%s\"; choose from %s", metric,
                     buffer_text(&names));
    buffer_free(&names);
    return found;
}

// The first figure that the program prints, unless that is of memory too.
static const char *speed_metric(const struct benchmark_plan *benchmark, const char *goal) {
    vector_each(rule, &benchmark->figures) {
        if (!text_equal(rule->metric, goal) && !text_equal(rule->unit, "B")) return rule->metric;
    }
    return own_metrics[METRIC_WALL].name;
}

static bool check_bounds(const struct tuning *tuning, const reading_list *readings, bool has_server,
                         struct error *error) {
    if (tuning->keep.count >= MOST_MEASURES)
        return error_set(error, "at most %d metrics can be kept", MOST_MEASURES - 1);
    if (bound_on(tuning, tuning->goal))
        return error_set(error, "%s is the goal; name another with --main-metric", tuning->goal);
    vector_each(bound, &tuning->keep)
        if (!find_metric(readings, bound->metric, has_server, error)) return false;
    return true;
}

bool goal_set(struct result *result, const struct race_plan *plan, struct error *error) {
    const struct benchmark_plan *benchmark = plan->benchmarks.items;
    struct tuning *tuning = &result->tuning;
    bool has_server = benchmark->server.commands.count > 0;
    const char *main_metric = result->criteria.main_metric;
    string_set(&tuning->goal, main_metric ? main_metric : own_metrics[METRIC_WALL].name);
    reading_list readings = readings_foreseen(benchmark, plan->limits.sizes.count > 0);
    const struct reading *goal = find_metric(&readings, tuning->goal, has_server, error);
    bool valid = goal != NULL;
    if (valid) {
        tuning->higher_is_better = goal->better == HIGHER_IS_BETTER;
        bool for_memory = text_equal(goal->unit, "B");
        const char *other =
            for_memory ? speed_metric(benchmark, tuning->goal)
                       : own_metrics[has_server ? METRIC_SERVER_PEAK_RSS : METRIC_PEAK_RSS].name;
        string_set(&tuning->time_metric, for_memory ? other : tuning->goal);
        string_set(&tuning->memory_metric, for_memory ? tuning->goal : other);
        if (!bound_on(tuning, other))
            goal_keep(tuning, other, for_memory ? DEFAULT_SPEED_BOUND : DEFAULT_MEMORY_BOUND);
        valid = check_bounds(tuning, &readings, has_server, error);
    }
    if (!valid) error_prefix(error, goal ? "--keep: " : "--main-metric: ");
    vector_free(&readings);
    return valid;
}

// They follow the user's own gates, even one on the same metric.
void goal_add_gates(struct result *result) {
    vector_each(bound, &result->tuning.keep) {
        vector_push(&result->criteria.gates, (struct gate){xstrdup(bound->metric), bound->limit});
    }
}

void goal_remove_gates(struct result *result) {
    for (size_t i = 0; i < result->tuning.keep.count; i++)
        free(result->criteria.gates.items[--result->criteria.gates.count].metric);
}

// How much worse the variant is, as a share. Where zeros leave no ratio, any loss is endless.
static double loss_at(const struct comparison *comparison, double ratio, double difference) {
    bool rate = comparison->variant->better == HIGHER_IS_BETTER;
    if (!isnan(comparison->ratio.value)) return (rate ? 1 / ratio : ratio) - 1;
    if (difference == 0) return 0;
    return (rate ? -difference : difference) / fabs(comparison->baseline_median);
}

static double loss_of(const struct comparison *comparison) {
    return loss_at(comparison, comparison->ratio.value, comparison->difference.value);
}

// A bound that the race was too noisy to prove is held to the estimate. The search's runs were
// within it too, and the conclusion gives the interval.
static bool bounds_hold(struct tuning *tuning, const struct judgement *judgement,
                        const char *benchmark, const char *variant) {
    const struct gate_check *gate = vector_last(&judgement->gates) + 1 - tuning->keep.count;
    bool hold = true;
    vector_each(bound, &tuning->keep) {
        const struct comparison *kept =
            judgement_find(judgement, benchmark, variant, bound->metric);
        hold &= kept && gate->outcome != GATE_REGRESSION && loss_of(kept) <= bound->limit + 1e-12;
        gate++;
        if (!kept) continue;
        bound->ratio = kept->ratio.value;
        bound->low = kept->ratio.low;
        bound->high = kept->ratio.high;
    }
    return hold;
}

struct estimate goal_judge(struct result *result, const char *benchmark, const char *variant) {
    struct tuning *tuning = &result->tuning;
    struct judgement *judgement = judge(result);
    const struct comparison *goal = judgement_find(judgement, benchmark, variant, tuning->goal);
    const char *outcome = TUNING_FAILED;
    if (goal && !result->failures.count && !goal->variant->output_differs) {
        bool within = bounds_hold(tuning, judgement, benchmark, variant);
        bool gains = loss_of(goal) < -result->criteria.margin;
        outcome = !gains || goal->verdict == VERDICT_SAME ? TUNING_NO_GAIN
                  : !within                               ? TUNING_OVER_LIMIT
                  : goal->verdict == VERDICT_BETTER       ? TUNING_CONFIRMED
                                                          : TUNING_UNCLEAR;
    }
    string_set(&tuning->outcome, outcome);
    struct estimate ratio = goal ? goal->ratio : (struct estimate){NAN, NAN, NAN};
    judgement_free(judgement);
    return ratio;
}
