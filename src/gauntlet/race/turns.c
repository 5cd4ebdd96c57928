#include "base/sort.h"
#include "base/text.h"
#include "race/heat.h"
#include "stats/looks.h"

#include <math.h>

enum {
    ENOUGH_LOOKS = 150,       // to notice that a program sleeps for a twentieth of its time
    TURNS_FOR_EACH_CHECK = 5, // rounds in turns for each later ordinary one
    RECENT_ROUNDS = 15,       // whose times size the turns
};
#define TRUSTED_RATIO 1.5
#define LONGEST_TURN 10 // times the shortest
#define ALIKE_TURN_SECONDS 0.004
#define ALIKE_RATIO 1.1

bool turns_measure(const struct benchmark_plan *plan, const char *metric) {
    static const enum own_metric times[] = {METRIC_WALL,      METRIC_USER,   METRIC_SYSTEM,
                                            METRIC_CPU,       METRIC_CYCLES, METRIC_INSTRUCTIONS,
                                            METRIC_TASK_CLOCK};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (text_equal(own_metrics[times[i]].name, metric))
            return !benchmark_prints(plan, times[i]);
    return false;
}

bool turns_decide(const struct race *race, const struct heat *heat) {
    const struct benchmark_plan *plan = heat->course->plan;
    const struct criteria *criteria = &race->result->criteria;
    const char *leading = criteria->main_metric;
    // Where the main metric is a figure that only other benchmarks print, time stands in for it.
    bool decide = !leading || turns_measure(plan, leading) ||
                  (!metric_is_built_in(leading) && !plan->figures.count);
    vector_each(gate, &criteria->gates)
        decide &= !gate->metric || turns_measure(plan, gate->metric);
    return decide && heat->benchmarks.count == 1;
}

size_t turns_least_ordinary(const struct race *race) {
    size_t least = least_pairs(FALSE_ALARM_RATE / fmax((double)race->comparisons, 1));
    return race->plan->runs && race->plan->runs < least ? race->plan->runs : least;
}

static bool refuse(const struct benchmark_plan *plan, char *reason, struct error *error) {
    error_format(error, "--turns does not suit %s: %s; race it without --turns", plan->name,
                 reason);
    free(reason);
    return false;
}

bool turns_check_plan(const struct race_plan *plan, struct error *error) {
    vector_each(benchmark, &plan->benchmarks) {
        if (benchmark->turns != TURNS_REQUIRED) continue;
        char *reason = turns_unsuitable_plan(plan, benchmark);
        if (reason) return refuse(benchmark, reason, error);
    }
    return true;
}

static bool run_ordinary_round(struct race *race, struct heat *heat, struct error *error) {
    struct turns *turns = &heat->turns;
    struct round round = round_begin(race, heat, turns->ordinary_rounds);
    bool ran = round_run_each(race, heat, &round, error);
    ran = round_end(race, heat, &round, ran, turns->ordinary, error);
    if (!ran || race->halted) return ran;
    turns->ordinary_rounds++;
    turns->unsuitable = turns_unsuitable_program(race, heat);
    return true;
}

static bool needs_check(const struct race *race, const struct heat *heat) {
    if (race->halted || heat->turns.unsuitable || !heat_entrants(race, heat)) return false;
    if (!heat->turns.ordinary_rounds) return true;
    bool too_few = false;
    for (size_t i = 0; i < race->plan->variants.count; i++)
        too_few |= !heat->out[i] && heat->entrants[i].looks < ENOUGH_LOOKS;
    return too_few && heat->turns.ordinary_rounds < turns_least_ordinary(race) &&
           heat->spent < pace_budget(race) / 4;
}

static bool ordinary_is_due(const struct race *race, const struct heat *heat, size_t rounds) {
    size_t ordinary = heat->turns.ordinary_rounds;
    if (ordinary >= rounds) return false;
    return ordinary < turns_least_ordinary(race) || !turns_decide(race, heat) ||
           ordinary < rounds / TURNS_FOR_EACH_CHECK;
}

static void estimate_cost(const struct race *race, struct heat *heat) {
    if (!heat->rounds_begun) return;
    heat->round_cost = heat->spent / (double)heat->rounds_begun *
                       (ordinary_is_due(race, heat, heat->rounds + 1) ? 2 : 1);
}

bool turns_begin(struct race *race, struct heat *heat, struct error *error) {
    const struct benchmark_plan *plan = heat->course->plan;
    struct turns *turns = &heat->turns;
    bool required = plan->turns == TURNS_REQUIRED;
    if (!required && (plan->turns != TURNS_PREFERRED || race->plan->variants.count < 2))
        return true;
    turns->ordinary = result_new();
    turns->unsuitable = turns_unsuitable_plan(race->plan, plan);
    if (!turns->unsuitable && !turns_decide(race, heat)) {
        if (required)
            result_note(race->result, "Turns sharpen only times. The other figures come from "
                                      "ordinary runs, of which there were as many.");
        else
            turns->unsuitable = xstrdup("they sharpen only times, and other figures decide");
    }
    while (needs_check(race, heat))
        if (!run_ordinary_round(race, heat, error)) return false;
    estimate_cost(race, heat);
    if (!required || !turns->unsuitable) return true;
    refuse(plan, xstrdup(turns->unsuitable), error);
    vector_each(each, &race->heats) turns_free(&each->turns);
    return false;
}

// Brings the result up to date with the ordinary rounds; with `times`, in place of the turns too.
static void publish(struct race *race, const struct heat *heat, bool times) {
    vector_each(each, &heat->turns.ordinary->series) {
        const struct series *from = *each;
        if (!times && turns_measure(heat->course->plan, from->metric)) continue;
        struct series *into = result_series(race->result, from->benchmark, from->variant,
                                            from->metric, from->unit, from->better);
        if (into->turns) into->samples.count = 0;
        if (times) into->alpha = 0;
        into->turns = false;
        into->tree = from->tree;
        into->processes = from->processes;
        while (into->samples.count < from->samples.count) {
            struct sample sample = from->samples.items[into->samples.count];
            vector_push(&into->samples, sample);
        }
    }
}

static const struct series *times_of(const struct race *race, const struct heat *heat,
                                     const struct result *from, size_t variant) {
    return heat_series(race, heat, from, variant, METRIC_WALL);
}

// A variant's time over that of `reference`. Both have run in every round so far.
static double relative_length(const struct race *race, const struct heat *heat, size_t variant,
                              size_t reference) {
    const struct result *from = heat->rounds ? race->result : heat->turns.ordinary;
    const struct series *own = times_of(race, heat, from, variant);
    const struct series *other = times_of(race, heat, from, reference);
    size_t count = own->samples.count < RECENT_ROUNDS ? own->samples.count : RECENT_ROUNDS;
    double ratios[RECENT_ROUNDS];
    for (size_t i = 0; i < count; i++) {
        size_t round = own->samples.count - 1 - i;
        ratios[i] = own->samples.items[round].value / other->samples.items[round].value;
    }
    double ratio = median_of(ratios, count);
    // A few ordinary runs are too noisy to be trusted with a small difference.
    return heat->rounds || fabs(log(ratio)) > log(TRUSTED_RATIO) ? ratio : 1;
}

static bool are_near(double a, double b) {
    return fmax(a, b) <= ALIKE_RATIO * fmin(a, b);
}

// Short turns follow the machine's speed more closely, but start more often with cold caches, and
// that favours the better layout of memory. Two similar builds on one allocator lose the same.
static bool are_alike(const struct race *race, const struct heat *heat, size_t variant,
                      size_t reference) {
    const struct variant_plan *a = &race->plan->variants.items[variant];
    const struct variant_plan *b = &race->plan->variants.items[reference];
    return text_equal(a->allocator.path, b->allocator.path) && !a->environment.count &&
           !b->environment.count && are_near(relative_length(race, heat, variant, reference), 1) &&
           are_near(heat->entrants[variant].peak, heat->entrants[reference].peak);
}

// Turns are in proportion to each copy's length, so that all end together: a tail that runs alone
// brings the noise back.
static size_t cast_copies(struct race *race, struct heat *heat, const struct round *round,
                          struct copy *copies) {
    size_t count = 0, reference = 0;
    while (heat->out[reference]) reference++;
    double shortest = INFINITY, longest_alone = 0;
    bool alike = true;
    for (size_t place = 0; place < race->plan->variants.count; place++) {
        size_t i = round->order[place];
        if (heat->out[i]) continue;
        double alone = series_median(times_of(race, heat, heat->turns.ordinary, i));
        double length = relative_length(race, heat, i, reference);
        alike = alike && are_alike(race, heat, i, reference);
        shortest = fmin(shortest, length);
        longest_alone = fmax(longest_alone, alone);
        copies[count++] = (struct copy){heat_trial(race, heat, i), &round->outcomes[i], length,
                                        .patience = 10 * alone + 10};
    }
    // Brief programs meet the same machine anyway, and get too few looks to show that they sleep.
    double turn = longest_alone < 2 * TURN_SECONDS ? 0 : alike ? ALIKE_TURN_SECONDS : TURN_SECONDS;
    for (size_t i = 0; i < count; i++)
        copies[i].turn = turn * fmin(copies[i].turn / shortest, LONGEST_TURN);
    race->current_variant = NULL;
    return count;
}

static void take_outcomes(struct race *race, struct heat *heat, const struct round *round) {
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        struct outcome *outcome = &round->outcomes[i];
        if (outcome->spoiled && !heat->turns.unsuitable)
            heat->turns.unsuitable =
                xformat("%s %s", race->plan->variants.items[i].name, outcome->spoiled);
        if (outcome->failed) {
            char *detail = xformat("%s while taking turns, which needs copies that share no file "
                                   "or port; --no-turns tells whether that is why",
                                   outcome->detail);
            free(outcome->detail);
            outcome->detail = detail;
        }
        heat_take_outcome(race, heat, i, (int32_t)round->number, outcome);
    }
}

bool turns_run_round(struct race *race, struct heat *heat, struct error *error) {
    struct round round = round_begin(race, heat, heat->rounds);
    round.in_turns = true;
    struct copy *copies = xcalloc(race->plan->variants.count, sizeof *copies);
    size_t count = cast_copies(race, heat, &round, copies);
    bool ran = trial_run_in_turns(&race->workspace, copies, count, error);
    free(copies);
    if (ran) take_outcomes(race, heat, &round);
    if (heat->turns.unsuitable) return round_end(race, heat, &round, ran, NULL, error);
    if (!round_end(race, heat, &round, ran, race->result, error)) return false;
    if (race->halted) return true;
    heat->rounds++;
    if (ordinary_is_due(race, heat, heat->rounds)) ran = run_ordinary_round(race, heat, error);
    publish(race, heat, false);
    estimate_cost(race, heat);
    return ran;
}

void turns_review(struct race *race, struct heat *heat, bool compare) {
    struct turns *turns = &heat->turns;
    if (!turns->ordinary) return;
    if (compare && !turns->unsuitable) turns->unsuitable = turns_disagreement(race, heat);
    // A race that ends before its first round in turns still has its ordinary ones to show.
    if (!turns->unsuitable && !(compare && !heat->rounds)) return;
    if (turns->unsuitable && heat->course->plan->turns == TURNS_REQUIRED)
        result_warn(race->result, "turns-dropped",
                    "%s: the times from turns were dropped, and the ordinary runs decide: %s.",
                    heat->name, turns->unsuitable);
    else if (turns->unsuitable)
        result_note(race->result, "%s has ordinary runs in place of turns: %s.",
                    heat->course->plan->name, turns->unsuitable);
    publish(race, heat, true);
    if (heat->rounds_begun) heat->round_cost = heat->spent / (double)heat->rounds_begun;
    heat->rounds = turns->ordinary_rounds;
    turns_free(turns);
}

void turns_after_look(struct race *race, const struct heat *heat) {
    if (!heat->turns.ordinary || !turns_decide(race, heat)) return;
    vector_each(series, &race->result->series)
        if (!(*series)->turns && text_equal((*series)->benchmark, heat->name)) (*series)->alpha = 0;
}

void turns_free(struct turns *turns) {
    if (turns->ordinary) result_free(turns->ordinary);
    free(turns->unsuitable);
    *turns = (struct turns){0};
}
