#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "settings/check.h"
#include "tune/tuner.h"

#include <math.h>
#include <stdio.h>

// Before a line is held against a contender, the baseline must have had its chance to vary.
enum { ENOUGH_BASELINE_RUNS = 4, PADDING_RANGE = 4096 };

static bool is_measured(const struct tuner *tuner, const char *metric) {
    for (size_t i = 0; i < tuner->search.measure_count; i++)
        if (text_equal(tuner->metrics[i], metric)) return true;
    return false;
}

struct trial runs_trial(struct tuner *tuner, size_t contender, struct benchmark_plan *benchmark) {
    struct race *race = tuner->race;
    struct trial trial =
        heat_trial(race, race->heats.items, tuner->search.contenders.items[contender].allocator);
    *benchmark = *trial.benchmark;
    if (contender != BASELINE && !benchmark->timeout) benchmark->timeout = tuner->patience;
    trial.benchmark = benchmark;
    trial.variant = &configuration_of(tuner, contender)->variant;
    trial.skip_idle = !is_measured(tuner, own_metrics[METRIC_SERVER_IDLE_RSS].name);
    // Contenders come and go, so their environments get random sizes in place of equal ones.
    string_list variables = trial_variables(&race->workspace, &trial);
    trial.padded_size = (struct variables_size){0};
    variables_make_room(&trial.padded_size, &variables);
    string_list_free(&variables);
    struct random random = {tuner->plan->seed + race->workspace.names_given};
    trial.extra_padding = random_below(&random, PADDING_RANGE);
    return trial;
}

// Whether it may run. Its allocator has been proved, so only its settings are left.
static bool qualifies(struct tuner *tuner, size_t index, const struct trial *trial) {
    const struct contender *contender = &tuner->search.contenders.items[index];
    struct configuration *configuration = configuration_of(tuner, index);
    bool checked = configuration->checked;
    configuration->checked = true;
    vector_each(other, &tuner->search.contenders) {
        if (other->failed && !other->part_count && contender_includes(contender, other))
            return false;
    }
    if (checked) return true;
    struct settings_verdict verdict =
        settings_check(&tuner->race->workspace, trial, &tuner->evidence[contender->allocator]);
    if (verdict.refusal)
        configuration_fail(tuner, index, FAILURE_UNVERIFIED, verdict.refusal, NULL);
    vector_each(why, &verdict.unchecked) result_note(tuner->result, "The setting %s.", *why);
    settings_verdict_free(&verdict);
    return !contender->failed;
}

static void take_costs(struct tuner *tuner, const reading_list *readings, double *costs) {
    for (size_t i = 0; i < tuner->search.measure_count; i++) {
        vector_each(reading, readings) {
            if (!text_equal(reading->metric, tuner->metrics[i])) continue;
            // A count may fall to zero. That is a great gain, and not an endless one.
            if (!tuner->floors[i])
                tuner->floors[i] = reading->value > 0 ? reading->value / 1e3 : 1e-3;
            costs[i] = log(fmax(reading->value, tuner->floors[i])) * (tuner->rates[i] ? -1 : 1);
        }
    }
}

static void check_output(struct tuner *tuner, size_t index, struct outcome *outcome) {
    struct heat *heat = tuner->race->heats.items;
    enum output_policy policy = heat->course->plan->output;
    if (policy != OUTPUT_WARN && policy != OUTPUT_SAME) return;
    if (index == BASELINE)
        outputs_add_baseline(&heat->outputs, capture_take(&outcome->output));
    else
        outputs_add(&heat->outputs, index, NO_ROUND, capture_take(&outcome->output));
    struct difference difference;
    if (heat->outputs.baseline_runs < ENOUGH_BASELINE_RUNS ||
        !outputs_differ(&heat->outputs, index, &difference))
        return;
    char *trouble = xformat("its output differs from the baseline's at line %zu; if that is "
                            "harmless, add --ignore-lines or --output free",
                            difference.line);
    char *quote = difference_quote(&difference, tuner->plan->variants.items->name,
                                   configuration_of(tuner, index)->variant.name);
    configuration_fail(tuner, index, FAILURE_OUTPUT, trouble, quote);
    outputs_drop(&heat->outputs, index);
    free(quote);
    free(trouble);
}

static void show_progress(struct tuner *tuner) {
    double left = fmax(tuner->started + tuner->budget - clock_now(), 0);
    snprintf(tuner->status, sizeof tuner->status, "searching, round %zu, at most %.30s left",
             tuner->search.rounds + 1, format_duration(ceil(left)).text);
    tuner->race->untimed_work = tuner->status;
}

static enum run_outcome run_contender(void *context, size_t index, double *costs, double *seconds) {
    struct tuner *tuner = context;
    struct benchmark_plan benchmark;
    struct trial trial = runs_trial(tuner, index, &benchmark);
    show_progress(tuner);
    if (!qualifies(tuner, index, &trial)) return RUN_FAILED;

    struct outcome outcome;
    double start = clock_now();
    tuner->stopped = !trial_run(&tuner->race->workspace, &trial, &outcome, tuner->error);
    *seconds = clock_now() - start;
    if (!tuner->stopped && outcome.failed) {
        configuration_fail(tuner, index, outcome.reason, outcome.detail, outcome.stderr_tail);
    } else if (!tuner->stopped) {
        take_costs(tuner, &outcome.readings, costs);
        check_output(tuner, index, &outcome);
    }
    outcome_free(&outcome);
    if (index == BASELINE) {
        tuner->patience = patience_for(*seconds);
        if (!tuner->search.contenders.items[BASELINE].runs.count)
            tuner->search.deadline =
                start + tune_search_share(tuner->started + tuner->budget - start, *seconds);
    }
    return tuner->stopped                                 ? RUN_STOP
           : tuner->search.contenders.items[index].failed ? RUN_FAILED
                                                          : RUN_DONE;
}

static bool parts_compatible(void *context, size_t part, size_t other_part) {
    const struct candidate *candidates = ((struct tuner *)context)->options->candidates.items;
    return candidates_compatible(&candidates[part], &candidates[other_part]);
}

static double now(void *context) {
    (void)context;
    return clock_now();
}

static void add_measure(struct tuner *tuner, const reading_list *readings, const char *metric,
                        double limit) {
    size_t index = tuner->search.measure_count++;
    tuner->metrics[index] = metric;
    tuner->search.measures[index].limit = log1p(limit);
    vector_each(reading, readings) {
        if (!text_equal(reading->metric, metric)) continue;
        tuner->search.measures[index].steady = text_equal(reading->unit, "B");
        tuner->rates[index] = reading->better == HIGHER_IS_BETTER;
    }
}

void runs_connect(struct tuner *tuner) {
    const struct race_plan *plan = tuner->plan;
    tuner->search = (struct search){.margin = log1p(tuner->result->criteria.margin),
                                    .seed = plan->seed,
                                    .context = tuner,
                                    .run = run_contender,
                                    .compatible = parts_compatible,
                                    .now = now};
    reading_list readings = readings_foreseen(plan->benchmarks.items, plan->limits.sizes.count > 0);
    add_measure(tuner, &readings, tuner->result->tuning.goal, INFINITY);
    vector_each(bound, &tuner->result->tuning.keep) {
        add_measure(tuner, &readings, bound->metric, bound->limit);
    }
    vector_free(&readings);
}
