#include "base/text.h"
#include "base/units.h"
#include "process/interrupt.h"
#include "tune/goal.h"
#include "tune/tuner.h"

#include <math.h>

#define DEFAULT_BUDGET 600.0

// Rounds of the confirming race. Under 6 can give no verdict, 14 is when the bounds are first
// judged, and what 112 cannot show is too small to act on.
enum { FEWEST_ROUNDS = 6, USUAL_ROUNDS = 14, MOST_ROUNDS = 112 };

// The confirming race gets its usual rounds and its two proofs, and no less than a quarter.
double tune_search_share(double budget, double run_seconds) {
    double usual = (2 * USUAL_ROUNDS + 4) * run_seconds,
           least = (2 * FEWEST_ROUNDS + 6) * run_seconds;
    double reserve = fmax(budget / 4, fmax(fmin(usual, budget / 2), least));
    return fmax(budget - reserve, budget / 5);
}

static double seconds_left(const struct tuner *tuner) {
    return tuner->started + tuner->budget - clock_now();
}

// A proposal that is not even expected to win only has to give the report its figures.
static double confirming_budget(const struct tuner *tuner, const struct contender *proposed) {
    double round = tuner->search.contenders.items[BASELINE].seconds + proposed->seconds;
    double untimed = 2 * tuner->proof_seconds + round * (double)tuner->plan->warmup;
    double left = seconds_left(tuner) - untimed;
    size_t most = is_promising(&tuner->search, proposed) ? MOST_ROUNDS : USUAL_ROUNDS;
    return fmax(fmin(left, round * (double)most * 1.1), round / 2);
}

// The plan borrows all that it points to. --setup has run already, and --cleanup is yet to.
static enum exit_status confirm(struct tuner *tuner, size_t proposed) {
    struct result *result = tuner->result;
    const struct heat *heat = tuner->race->heats.items;
    struct benchmark_plan benchmark = *heat->course->plan;
    benchmark.setup = benchmark.cleanup = (struct command){0};
    if (benchmark.turns == TURNS_UNASKED) benchmark.turns = TURNS_NEVER; // the hint costs runs
    benchmark.input = heat->course->input;
    struct variant_plan variants[] = {tuner->configurations.items[BASELINE].variant,
                                      tuner->configurations.items[proposed].variant};
    struct race_plan plan = *tuner->plan;
    plan.benchmarks.items = &benchmark;
    plan.variants.items = variants;
    plan.variants.count = COUNT_OF(variants);
    plan.budget = confirming_budget(tuner, &tuner->search.contenders.items[proposed]);
    plan.about_allocator = true;

    goal_add_gates(result);
    enum exit_status status = race_plan_run(&plan, result, tuner->error);
    struct estimate ratio = goal_judge(result, heat->name, variants[1].name);
    goal_remove_gates(result);
    if (text_equal(result->tuning.outcome, TUNING_CONFIRMED)) record_winner(tuner, proposed, ratio);
    return status;
}

// Empties the result of its race, and keeps what was there before it.
static void forget_race(struct result *result, size_t warnings, size_t notes) {
    struct result *fresh = result_new(), old = *result;
    *result = *fresh;
    *fresh = old;
    result->criteria = old.criteria;
    result->tuning = old.tuning;
    result->invocation = old.invocation;
    fresh->criteria = (struct criteria){0};
    fresh->tuning = (struct tuning){0};
    fresh->invocation = NULL;
    for (size_t i = 0; i < warnings; i++)
        warning_add(&result->warnings, old.warnings.items[i].code, old.warnings.items[i].text);
    for (size_t i = 0; i < notes; i++) string_list_add(&result->notes, old.notes.items[i]);
    result_free(fresh);
}

// The next best, if the race showed that the proposal costs too much or does not work; otherwise
// BASELINE. One that merely showed no gain has no successor: that would give luck a second try.
static size_t next_proposal(struct tuner *tuner, size_t proposed) {
    struct search *search = &tuner->search;
    const char *outcome = tuner->result->tuning.outcome;
    bool costs_too_much = text_equal(outcome, TUNING_OVER_LIMIT);
    if (interrupt_signal() || !(costs_too_much || text_equal(outcome, TUNING_FAILED)) ||
        seconds_left(tuner) < (2 * USUAL_ROUNDS + 4) * search->contenders.items[BASELINE].seconds)
        return BASELINE;
    search->contenders.items[proposed].failed = true;
    size_t next = search_choice(search);
    search->contenders.items[proposed].failed = false;
    if (!is_promising(search, &search->contenders.items[next])) return BASELINE;
    configuration_fail(tuner, proposed, FAILURE_OUTPUT,
                       costs_too_much ? "in a fresh race, it was beyond a bound of --keep"
                                      : "in a fresh race, it failed or printed something else",
                       NULL);
    configuration_of(tuner, proposed)->was_proposed = true;
    return next;
}

static enum exit_status confirm_best(struct tuner *tuner, size_t proposed) {
    enum { MOST_PROPOSALS = 3 };
    size_t warnings = tuner->result->warnings.count, notes = tuner->result->notes.count;
    for (int proposals = 1;; proposals++) {
        enum exit_status status = confirm(tuner, proposed);
        if (status != STATUS_DONE || proposals == MOST_PROPOSALS) return status;
        proposed = next_proposal(tuner, proposed);
        if (proposed == BASELINE) return status;
        forget_race(tuner->result, warnings, notes);
        record_search(tuner, proposed);
    }
}

static void warn_of_short_budget(struct tuner *tuner) {
    const struct search *search = &tuner->search;
    size_t missed = 0;
    for (size_t i = 0; i < search->contenders.count; i++)
        missed += !search->contenders.items[i].runs.count &&
                  search->contenders.items[i].part_count < 2 &&
                  !configuration_of(tuner, i)->checked && !configuration_of(tuner, i)->trouble;
    double run = search->contenders.items[BASELINE].seconds;
    if (missed)
        result_warn(tuner->result, "short-budget",
                    "The budget ran out before %zu of the %zu candidates had run. A full search "
                    "takes about %s; raise --budget, or name fewer allocators with -a.",
                    missed, search->contenders.count - 1,
                    format_duration(ceil(run * (5 * (double)search->contenders.count + 50))).text);
}

static bool warm_up(struct tuner *tuner) {
    struct benchmark_plan benchmark;
    struct trial trial = runs_trial(tuner, BASELINE, &benchmark);
    tuner->race->untimed_work = "warming up";
    bool ran = true;
    for (size_t i = 0; ran && i < tuner->plan->warmup && !benchmark.server.commands.count; i++) {
        struct outcome outcome;
        ran = trial_run(&tuner->race->workspace, &trial, &outcome, tuner->error);
        outcome_free(&outcome);
    }
    return ran;
}

static enum exit_status search_and_confirm(struct tuner *tuner) {
    struct tuning *tuning = &tuner->result->tuning;
    struct search *search = &tuner->search;
    runs_connect(tuner);
    tuner->stopped = !configurations_enter(tuner) || !warm_up(tuner);
    if (!tuner->stopped && !search->contenders.items[BASELINE].failed) search_run(search);
    progress_clear(&tuner->race->progress);
    bool has_baseline = has_score(&search->contenders.items[BASELINE]);
    size_t proposed = has_baseline ? search_choice(search) : BASELINE;
    if (has_baseline) record_search(tuner, proposed);

    enum exit_status status = tuner->stopped && !interrupt_signal() ? STATUS_USAGE : STATUS_DONE;
    string_set(&tuning->outcome, TUNING_FAILED);
    if (!tuner->stopped && has_baseline) warn_of_short_budget(tuner);
    if (!tuner->stopped && proposed != BASELINE) status = confirm_best(tuner, proposed);
    if (interrupt_signal() && !tuner->result->tuned.allocator)
        string_set(&tuning->outcome, TUNING_INTERRUPTED);
    record_troubles(tuner);
    return status;
}

enum exit_status tune_run(const struct race_plan *plan, const struct tune_options *options,
                          struct result *result, struct error *error) {
    struct result *scratch = result_new();
    struct race_plan setting_up = *plan;
    setting_up.runs_once = setting_up.keep_going = true; // the search does its own proofs
    struct tuner tuner = {.plan = plan,
                          .options = options,
                          .result = result,
                          .error = error,
                          .started = clock_now(),
                          .budget = plan->budget ? plan->budget : DEFAULT_BUDGET,
                          .evidence = xcalloc(plan->variants.count, sizeof *tuner.evidence),
                          .race = race_new(&setting_up, scratch, error)};
    enum exit_status status = tuner.race ? race_set_up(tuner.race, error) : STATUS_USAGE;
    if (status == STATUS_DONE) status = search_and_confirm(&tuner);
    struct error later;
    if (tuner.race && !race_end(tuner.race, status == STATUS_DONE ? error : &later) &&
        status == STATUS_DONE)
        status = STATUS_FAILED;
    facts_fill(result_environment(result), result_environment(scratch));
    result->tuning.seconds = round(clock_now() - tuner.started);

    for (size_t i = 0; i < plan->variants.count; i++) evidence_free(&tuner.evidence[i]);
    free(tuner.evidence);
    configurations_free(&tuner);
    search_free(&tuner.search);
    result_free(scratch);
    return status;
}
