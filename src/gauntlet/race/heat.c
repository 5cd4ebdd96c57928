#include "race/heat.h"

#include "base/random.h"
#include "base/text.h"
#include "race/crashes.h"

enum {
    PADDING_RANGE = 4096, // every place in a page
    ENOUGH_BASELINE_RUNS = 4,
};

static void add_benchmark(struct race *race, struct heat *heat, const char *benchmark) {
    char *name = limited_name(benchmark, heat->limit);
    bool known = false;
    vector_each(other, &heat->benchmarks) known |= text_equal(*other, name);
    if (!known) string_list_add(&heat->benchmarks, name);
    if (!known && heat->limit && heat->limit->label)
        result_limit(race->result, benchmark, heat->limit->label, heat->limit->bytes);
    free(name);
}

void heat_init(struct heat *heat, struct race *race, struct course *course,
               const struct memory_limit *limit) {
    const struct benchmark_plan *plan = course->plan;
    *heat = (struct heat){.course = course,
                          .limit = limit,
                          .name = limited_name(plan->name, limit),
                          .out = xcalloc(race->plan->variants.count, sizeof *heat->out)};
    heat->entrants = xcalloc(race->plan->variants.count, sizeof *heat->entrants);
    if (!plan->figures_only) add_benchmark(race, heat, plan->name);
    struct error checked_before;
    patterns_add_all(&heat->outputs.ignored, &plan->ignore_lines, &checked_before);
    vector_each(rule, &plan->figures) {
        add_benchmark(race, heat, rule->benchmark ? rule->benchmark : plan->name);
        // A line that holds a figure is meant to differ.
        patterns_add(&heat->outputs.ignored, rule->pattern, &checked_before);
    }
}

void heat_free(struct heat *heat) {
    free(heat->name);
    free(heat->out);
    free(heat->entrants);
    turns_free(&heat->turns);
    string_list_free(&heat->benchmarks);
    outputs_free(&heat->outputs);
}

size_t heat_entrants(const struct race *race, const struct heat *heat) {
    size_t count = 0;
    for (size_t i = 0; i < race->plan->variants.count; i++) count += !heat->out[i];
    return count;
}

struct trial heat_trial(struct race *race, const struct heat *heat, size_t variant) {
    const struct race_plan *plan = race->plan;
    race->current_heat = heat;
    race->current_variant = &plan->variants.items[variant];
    pace_show(race);
    struct random random = {plan->seed ^ (heat->rounds_begun << 32)};
    return (struct trial){.benchmark = heat->course->plan,
                          .variant = race->current_variant,
                          .input = heat->course->input,
                          .client_warmups = plan->warmup,
                          .habits = &heat->course->habits[variant],
                          .limits = heat->limit ? &plan->limits : NULL,
                          .memory = heat->limit ? heat->limit->bytes : 0,
                          .padded_size = heat->course->padded_size,
                          .extra_padding = random_below(&random, PADDING_RANGE)};
}

const struct series *heat_series(const struct race *race, const struct heat *heat,
                                 const struct result *from, size_t variant,
                                 enum own_metric metric) {
    return result_find(from, heat->name, race->plan->variants.items[variant].name,
                       own_metrics[metric].name);
}

static bool stops_race(const struct race *race, const struct heat *heat, size_t variant,
                       enum failure_reason reason) {
    // Running out of memory is one of the answers that a limit was set to get.
    if (reason == FAILURE_OOM || race->plan->keep_going) return false;
    if (!race->plan->variants.items[variant].by_default || variant == race->baseline) return true;
    // A program that takes no allocator at all leaves nothing to compare.
    return reason == FAILURE_UNVERIFIED && heat_entrants(race, heat) < 2;
}

void heat_fail(struct race *race, struct heat *heat, size_t variant, int32_t round,
               enum failure_reason reason, const char *detail, const char *stderr_tail) {
    const struct variant_plan *plan = &race->plan->variants.items[variant];
    const char *cause = plan->allocator.path && (reason == FAILURE_SIGNAL || reason == FAILURE_EXIT)
                            ? crash_cause(heat->course->deep_bound, reason, stderr_tail)
                            : NULL;
    char *explained = cause ? xformat("%s; %s", detail, cause) : NULL;
    result_fail(race->result, heat->name, plan->name, round, reason, cause ? explained : detail,
                stderr_tail);
    free(explained);
    heat->out[variant] = true;
    outputs_drop(&heat->outputs, variant);
    race->halted |= stops_race(race, heat, variant, reason);
}

void heat_take_outcome(struct race *race, struct heat *heat, size_t variant, int32_t round,
                       const struct outcome *outcome) {
    if (outcome->failed)
        heat_fail(race, heat, variant, round, outcome->reason, outcome->detail,
                  outcome->stderr_tail);
    if (outcome->survivors && !outcome->failed)
        result_warn(race->result, "leftover-processes",
                    "%s left a process running (%s). That is not in the wall time, and it was "
                    "killed once idle, or after 3 s; make the program wait for it.",
                    heat->name, outcome->survivor);
    if (!outcome->failed && round != NO_ROUND)
        heat->entrants[variant].exited_with[outcome->ignored_status] = true;
    if (outcome->ignored_status && !outcome->failed && round != NO_ROUND)
        result_warn(race->result, "ignored-failure",
                    "%s exited with status %d under %s. Such runs count as samples, because of "
                    "--ignore-failure.",
                    heat->name, outcome->ignored_status, race->plan->variants.items[variant].name);
    if (outcome->neighbour_finished)
        result_warn(race->result, "neighbour-finished",
                    "The neighbour finished before the program did, so part of the run had no "
                    "competitor. Give it more to do; it is killed when the run is over.");
    if (outcome->cpu_unsure && round != NO_ROUND)
        result_warn(race->result, "children-unseen",
                    "%s has the kernel discard what its children use, so their CPU time and faults "
                    "are as last seen, and brief ones are missed. With perf_event_open allowed "
                    "(kernel.perf_event_paranoid=2 or less), all are counted.",
                    heat->name);
}

bool heat_run_variant(struct race *race, struct heat *heat, size_t variant, int32_t round,
                      struct outcome *outcome, struct error *error) {
    struct trial trial = heat_trial(race, heat, variant);
    trial.skip_idle = round == NO_ROUND;
    trial.watch_closely = round == NO_ROUND && !trial.habits->surveyed;
    if (!trial_run(&race->workspace, &trial, outcome, error)) return false;
    heat_take_outcome(race, heat, variant, round, outcome);
    return true;
}

static bool compares_outputs(const struct race *race, const struct heat *heat) {
    enum output_policy policy = heat->course->plan->output;
    return (policy == OUTPUT_WARN || policy == OUTPUT_SAME) && race->plan->variants.count > 1;
}

static void take_output(struct race *race, struct heat *heat, size_t variant, int32_t round,
                        struct outcome *outcome) {
    if (heat->out[variant] || !compares_outputs(race, heat)) return;
    if (variant == race->baseline)
        outputs_add_baseline(&heat->outputs, capture_take(&outcome->output));
    else
        outputs_add(&heat->outputs, variant, round, capture_take(&outcome->output));
}

static bool run_untimed(struct race *race, struct heat *heat, size_t variant, const char *purpose,
                        struct error *error) {
    race->untimed_work = purpose;
    struct outcome outcome;
    bool ran = heat_run_variant(race, heat, variant, NO_ROUND, &outcome, error);
    if (ran && variant == race->baseline) take_output(race, heat, variant, NO_ROUND, &outcome);
    outcome_free(&outcome);
    race->untimed_work = NULL;
    return ran;
}

bool heat_warm_up(struct race *race, struct heat *heat, struct error *error) {
    if (heat->course->plan->server.commands.count) return true; // each server is warmed by itself
    for (size_t run = 0; run < race->plan->warmup; run++)
        for (size_t i = 0; i < race->plan->variants.count && !race->halted; i++)
            if (!heat->out[i] && !run_untimed(race, heat, i, "warming up", error)) return false;
    return true;
}

// Before a line is held against a variant, the baseline gets its chance to show that it varies.
static bool confirm_differences(struct race *race, struct heat *heat, size_t baseline_runs,
                                struct error *error) {
    if (baseline_runs < ENOUGH_BASELINE_RUNS) baseline_runs = ENOUGH_BASELINE_RUNS;
    while (heat->outputs.suspects.count && heat->outputs.baseline_runs < baseline_runs &&
           !heat->out[race->baseline])
        if (!run_untimed(race, heat, race->baseline, "checking the output", error)) return false;
    return true;
}

static void mark_differing(struct result *result, const struct heat *heat, const char *variant) {
    vector_each(series, &result->series) {
        if (!text_equal((*series)->variant, variant)) continue;
        vector_each(benchmark, &heat->benchmarks)
            (*series)->output_differs |= text_equal((*series)->benchmark, *benchmark);
    }
}

static void report_differences(struct race *race, struct heat *heat) {
    const char *baseline = race->plan->variants.items[race->baseline].name;
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        const char *variant = race->plan->variants.items[i].name;
        struct difference difference;
        if (!outputs_differ(&heat->outputs, i, &difference)) continue;
        char *quote = difference_quote(&difference, baseline, variant);
        if (heat->course->plan->output == OUTPUT_SAME) {
            char *detail = xformat("its output differs from that of %s at line %zu", baseline,
                                   difference.line);
            heat_fail(race, heat, i, difference.round, FAILURE_OUTPUT, detail, quote);
            free(detail);
        } else {
            mark_differing(race->result, heat, variant);
            result_warn(race->result, "output-differs",
                        "%s: the output of %s differs from that of %s at line %zu. If that is "
                        "harmless, leave the line out with --ignore-lines, or add "
                        "--output free.\n%s",
                        heat->name, variant, baseline, difference.line, quote);
        }
        free(quote);
    }
}

bool heat_check_outputs(struct race *race, struct heat *heat, struct outcome *outcomes,
                        int32_t round, struct error *error) {
    take_output(race, heat, race->baseline, round, &outcomes[race->baseline]);
    for (size_t i = 0; i < race->plan->variants.count; i++)
        if (i != race->baseline) take_output(race, heat, i, round, &outcomes[i]);
    if (heat->course->plan->output != OUTPUT_SAME) return true;
    if (!confirm_differences(race, heat, heat->outputs.baseline_runs + 1, error)) return false;
    report_differences(race, heat);
    return true;
}

bool heat_run_round(struct race *race, struct heat *heat, struct error *error) {
    if (heat->turns.ordinary) return turns_run_round(race, heat, error);
    struct round round = round_begin(race, heat, heat->rounds);
    bool ran = round_run_each(race, heat, &round, error);
    ran = round_end(race, heat, &round, ran, race->result, error);
    if (ran && !race->halted) heat->rounds++;
    heat->round_cost = heat->spent / (double)heat->rounds_begun;
    return ran;
}

// Under --ignore-failure, a variant may be fast because it gives up where the baseline does not.
static void report_statuses(struct race *race, const struct heat *heat) {
    if (!compares_outputs(race, heat) || !heat->rounds || heat->out[race->baseline]) return;
    const bool *expected = heat->entrants[race->baseline].exited_with;
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        const char *variant = race->plan->variants.items[i].name;
        for (int status = 0; status < EXIT_STATUSES; status++) {
            if (!heat->entrants[i].exited_with[status] || expected[status]) continue;
            mark_differing(race->result, heat, variant);
            result_warn(race->result, "output-differs",
                        "%s: %s exited with status %d, which %s never did. If that is harmless, "
                        "add --output free.",
                        heat->name, variant, status,
                        race->plan->variants.items[race->baseline].name);
            break;
        }
    }
}

bool heat_finish(struct race *race, struct heat *heat, struct error *error) {
    report_statuses(race, heat);
    if (heat->course->plan->output != OUTPUT_WARN) return true;
    bool may_run = !race->halted && !workspace_interrupted(&race->workspace);
    bool ran = !may_run || confirm_differences(race, heat, 0, error);
    // One run of the baseline cannot tell a difference from a line that always varies.
    if (heat->outputs.baseline_runs > 1) report_differences(race, heat);
    return ran;
}
