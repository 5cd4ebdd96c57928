#include "race/heat.h"
#include "race/order.h"

#include <math.h>

#define LEAST_TIMELINE_SECONDS 1.0

struct round round_begin(struct race *race, const struct heat *heat, size_t number) {
    size_t count = race->plan->variants.count;
    struct round round = {.number = number,
                          .order = xcalloc(count, sizeof *round.order),
                          .outcomes = xcalloc(count, sizeof *round.outcomes)};
    order_of_round(race->plan->seed + (size_t)(heat - race->heats.items), number, round.order,
                   count);
    race->round_started = clock_now();
    return round;
}

// A run of several processes can be too short to be looked at enough within 1% of its time.
static bool measure_memory_apart(struct race *race, struct heat *heat, size_t variant,
                                 int32_t number, struct outcome *outcome, struct error *error) {
    race->untimed_work = "measuring its memory";
    struct trial trial = heat_trial(race, heat, variant);
    trial.watch_closely = true;
    struct outcome again;
    bool ran = trial_run(&race->workspace, &trial, &again, error);
    race->untimed_work = NULL;
    if (ran) heat_take_outcome(race, heat, variant, number, &again);
    if (ran && !again.failed)
        *readings_find(&outcome->readings, METRIC_PEAK_RSS) =
            *readings_find(&again.readings, METRIC_PEAK_RSS);
    outcome_free(&again);
    return ran;
}

bool round_run_each(struct race *race, struct heat *heat, struct round *round,
                    struct error *error) {
    int32_t number = (int32_t)round->number;
    size_t count = race->plan->variants.count;
    for (size_t place = 0; place < count && !race->halted; place++) {
        size_t i = round->order[place];
        if (!heat->out[i] && !heat_run_variant(race, heat, i, number, &round->outcomes[i], error))
            return false;
    }
    // Afterwards, so that the timed runs stay close together.
    for (size_t i = 0; i < count && !race->halted && !heat->course->plan->figures_only; i++)
        if (!heat->out[i] && round->outcomes[i].memory_unsure &&
            !measure_memory_apart(race, heat, i, number, &round->outcomes[i], error))
            return false;
    return true;
}

static void record_samples(const struct heat *heat, const struct round *round,
                           const struct variant_plan *variant, const struct outcome *outcome,
                           struct result *into) {
    const struct benchmark_plan *plan = heat->course->plan;
    vector_each(reading, &outcome->readings) {
        if (reading->is_own && plan->figures_only) continue;
        if (round->in_turns && !(reading->is_own && turns_measure(plan, reading->metric))) continue;
        char *name =
            limited_name(reading->benchmark ? reading->benchmark : plan->name, heat->limit);
        struct series *series = result_series(into, name, variant->name, reading->metric,
                                              reading->unit, reading->better);
        struct sample *sample = series_add(series, reading->value, (int32_t)round->number);
        facts_fill(&series->parameters, &plan->parameters);
        facts_fill(&series->parameters, &variant->parameters);
        series->turns = round->in_turns;
        if (reading->processes) {
            sample->step = (float)resident_step();
            series->tree = true;
            if (reading->processes > series->processes) series->processes = reading->processes;
        }
        free(name);
    }
}

static void observe(struct entrant *entrant, const struct outcome *outcome) {
    entrant->looks += outcome->looks;
    entrant->asleep += outcome->asleep;
    entrant->peak = fmax(entrant->peak, readings_get(&outcome->readings, METRIC_PEAK_RSS));
}

// They are of the first round that is long enough.
static void record_timelines(struct race *race, struct heat *heat, const struct round *round) {
    size_t count = race->plan->variants.count;
    bool wanted = heat->course->plan->server.commands.count > 0;
    for (size_t i = 0; i < count; i++)
        wanted |= readings_get(&round->outcomes[i].readings, METRIC_WALL) > LEAST_TIMELINE_SECONDS;
    if (!wanted || heat->has_timelines) return;
    heat->has_timelines = true;
    for (size_t i = 0; i < count; i++) {
        if (heat->out[i] || !round->outcomes[i].moments.count) continue;
        struct timeline timeline = {.benchmark = xstrdup(heat->name),
                                    .variant = xstrdup(race->plan->variants.items[i].name),
                                    .metric = xstrdup("rss"),
                                    .unit = xstrdup("B")};
        vector_each(moment, &round->outcomes[i].moments) {
            vector_push(&timeline.times, rint(moment->time * 1e6) / 1e6);
            vector_push(&timeline.values, moment->bytes);
        }
        vector_push(&race->result->timelines, timeline);
    }
}

bool round_end(struct race *race, struct heat *heat, struct round *round, bool ran,
               struct result *into, struct error *error) {
    size_t count = race->plan->variants.count;
    if (ran && into && !race->halted)
        ran = heat_check_outputs(race, heat, round->outcomes, (int32_t)round->number, error);
    if (ran && into && !race->halted) {
        for (size_t i = 0; i < count; i++) {
            if (heat->out[i]) continue;
            record_samples(heat, round, &race->plan->variants.items[i], &round->outcomes[i], into);
            if (!round->in_turns) observe(&heat->entrants[i], &round->outcomes[i]);
        }
        if (!round->in_turns) record_timelines(race, heat, round);
    }
    heat->spent += clock_now() - race->round_started;
    heat->rounds_begun++;
    for (size_t i = 0; i < count; i++) outcome_free(&round->outcomes[i]);
    free(round->outcomes);
    free(round->order);
    return ran;
}
