#include "base/text.h"
#include "base/units.h"
#include "judge/judge.h"
#include "race/heat.h"
#include "stats/looks.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_BUDGET 60.0

double pace_budget(const struct race *race) {
    return race->plan->budget ? race->plan->budget : DEFAULT_BUDGET;
}

static size_t first_look(const struct race *race) {
    return look_after(race->comparisons, 0);
}

// The round after which the heat ends or is next judged, at its present cost.
static size_t next_stop(const struct race *race, const struct heat *heat) {
    if (race->plan->runs) return race->plan->runs;
    size_t look = look_after(race->comparisons, heat->rounds);
    if (look == first_look(race) && !race->plan->budget) return look;
    double affordable =
        heat->round_cost > 0
            ? (double)heat->rounds + (pace_budget(race) - heat->spent) / heat->round_cost
            : INFINITY;
    return affordable < (double)look ? (size_t)fmax(affordable, 1) : look;
}

static bool look(struct race *race, const struct heat *heat) {
    bool clear = true;
    vector_each(benchmark, &heat->benchmarks) {
        clear &= judge_look(race->result, *benchmark, race->comparisons, heat->rounds);
    }
    turns_after_look(race, heat);
    return clear;
}

static bool is_at_look(const struct race *race, const struct heat *heat) {
    return !race->plan->runs && look_after(race->comparisons, heat->rounds - 1) == heat->rounds;
}

bool pace_has_enough(struct race *race, struct heat *heat) {
    bool may_stop =
        heat->rounds && (is_at_look(race, heat) || heat->rounds >= next_stop(race, heat));
    turns_review(race, heat, may_stop);
    if (!heat_entrants(race, heat)) return true;
    if (!heat->rounds) return false;
    return (is_at_look(race, heat) && look(race, heat)) || heat->rounds >= next_stop(race, heat);
}

void pace_close(struct race *race, struct heat *heat) {
    turns_review(race, heat, true);
    if (!race->plan->runs && heat->rounds) look(race, heat);
}

// Before its first rounds, a heat that is to take turns has the cost of an ordinary round alone.
static double kinds_of_round(const struct heat *heat) {
    return heat->course->plan->turns >= TURNS_PREFERRED && !heat->rounds_begun ? 2 : 1;
}

static double seconds_to_next_stop(const struct race *race) {
    double seconds = 0;
    vector_each(heat, &race->heats) {
        size_t stop = next_stop(race, heat);
        if (!heat->finished && stop > heat->rounds)
            seconds += (double)(stop - heat->rounds) * heat->round_cost * kinds_of_round(heat);
    }
    return seconds;
}

void pace_announce(struct race *race) {
    const struct race_plan *plan = race->plan;
    double seconds = seconds_to_next_stop(race);
    bool outranks = false;
    vector_each(heat, &race->heats) {
        outranks |=
            !plan->runs && !plan->budget &&
            heat->round_cost * kinds_of_round(heat) * (double)first_look(race) > DEFAULT_BUDGET;
    }
    if (plan->silent || !(outranks || plan->announce)) return;
    progress_clear(&race->progress);
    if (plan->runs)
        fprintf(stderr, "This will take about %s.\n", format_duration(seconds).text);
    else
        fprintf(stderr, "The first verdicts need %zu rounds, about %s.\n", first_look(race),
                format_duration(seconds).text);
    if (outranks)
        fprintf(stderr,
                "That is more than the default budget of %s; --budget or --runs sets a "
                "firm limit.\n",
                format_duration(DEFAULT_BUDGET).text);
}

void pace_show(void *context) {
    struct race *race = context;
    const struct heat *heat = race->current_heat;
    if (!heat || !progress_is_due(&race->progress)) return;
    const char *variant = race->current_variant ? race->current_variant->name : "in turns";
    char *label = xformat("%s  %s", heat->name, variant);
    if (race->untimed_work) {
        progress_draw(&race->progress, label, -1, race->untimed_work);
    } else {
        double now = clock_now(), so_far = now - race->started;
        double left =
            fmax(seconds_to_next_stop(race) - fmin(now - race->round_started, heat->round_cost), 0);
        char *status = xformat("round %zu/%zu, %s left", heat->rounds + 1, next_stop(race, heat),
                               format_duration(ceil(left)).text);
        progress_draw(&race->progress, label, so_far / (so_far + left), status);
        free(status);
    }
    free(label);
}
