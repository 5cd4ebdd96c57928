#include "simulation.h"

#include "base/text.h"
#include "stats/looks.h"
#include "tune/goal.h"
#include "tune/search.h"
#include "tune/tune.h"

#include <math.h>

const struct host calm_host = {"calm", .jitter = 0.02, .drift = 0.01};
const struct host noisy_host = {"noisy", .jitter = 0.06, .drift = 0.08, .stalls = 0.05};
const struct host shared_host = {"shared", .jitter = 0.03, .drift = 0.02, .steps = 0.3};

struct world {
    const struct program *program;
    const struct host *host;
    struct random *random;
    struct search search;
    double now, slowness;
    bool has_neighbour;
    size_t runs;
};

struct program indifferent_program(double seconds) {
    struct program program = {.seconds = seconds};
    for (size_t i = 0; i < COUNT_OF(program.settings); i++)
        program.settings[i] = program.allocators[i / SETTINGS_EACH] = (struct effect){1, 1};
    return program;
}

struct program planted_program(double seconds, struct random *random) {
    struct program program = indifferent_program(seconds);
    for (size_t i = 1; i < ALLOCATORS; i++)
        program.allocators[i].time = 0.95 + 0.2 * random_unit(random);
    for (size_t i = 0; i < COUNT_OF(program.settings); i++)
        if (random_below(random, 3) == 0) program.settings[i].time = 1 + 0.1 * random_unit(random);
    size_t planted = random_below(random, COUNT_OF(program.settings));
    program.settings[planted].time = 0.8 / program.allocators[planted / SETTINGS_EACH].time;
    return program;
}

static struct effect truth_of(const struct program *program, const struct contender *contender) {
    struct effect truth = program->allocators[contender->allocator];
    for (size_t i = 0; i < contender->part_count; i++) {
        truth.time *= program->settings[contender->parts[i]].time;
        truth.memory *= program->settings[contender->parts[i]].memory;
    }
    return truth;
}

static struct effect run(struct world *world, struct effect truth) {
    const struct host *host = world->host;
    struct random *random = world->random;
    double kept = exp(-world->program->seconds / 5), step = (random_unit(random) - 0.5) * sqrt(12);
    world->slowness = kept * world->slowness + sqrt(1 - kept * kept) * host->drift * step;
    if (random_unit(random) < 0.1) world->has_neighbour = !world->has_neighbour;
    double noise = world->slowness + world->has_neighbour * log1p(host->steps) -
                   host->jitter * log(1 - random_unit(random));
    double stall = random_unit(random) < host->stalls ? 1.5 : 1;
    struct effect seen = {world->program->seconds * truth.time * exp(noise) * stall,
                          truth.memory * (1 + 0.01 * random_unit(random))};
    world->now += seen.time;
    return seen;
}

static enum run_outcome run_contender(void *context, size_t index, double *costs, double *seconds) {
    struct world *world = context;
    struct effect seen =
        run(world, truth_of(world->program, &world->search.contenders.items[index]));
    costs[0] = log(seen.time);
    costs[1] = log(seen.memory);
    *seconds = seen.time;
    world->runs++;
    return RUN_DONE;
}

static bool always(void *context, size_t part, size_t other_part) {
    (void)context, (void)part, (void)other_part;
    return true;
}

static double now(void *context) {
    return ((struct world *)context)->now;
}

// Rounds in turn order, with the looks and the stopping rule of a real race.
static bool confirms(struct world *world, struct effect truth, double budget) {
    enum { MOST_ROUNDS = 112 };
    static const char *const names[] = {"system", "proposed"};
    struct result *result = result_new();
    string_set(&result->sources.items[0].race, "race");
    string_set(&result->tuning.goal, "wall");
    goal_keep(&result->tuning, "peak-rss", 0.10);
    goal_add_gates(result);
    result_variant(result, names[0]);
    double round_seconds = 0;
    for (size_t rounds = 0, look = look_after(1, 0);;) {
        double start = world->now;
        for (size_t place = 0; place < 2; place++) {
            size_t side = (place + rounds) % 2;
            struct effect seen = run(world, side ? truth : (struct effect){1, 1});
            series_add(result_series(result, "work", names[side], "wall", "s", LOWER_IS_BETTER),
                       seen.time, (int32_t)rounds);
            series_add(result_series(result, "work", names[side], "peak-rss", "B", LOWER_IS_BETTER),
                       seen.memory, (int32_t)rounds);
        }
        rounds++;
        round_seconds += (world->now - start - round_seconds) / (double)rounds;
        bool spent = world->now + round_seconds > budget || rounds == MOST_ROUNDS;
        if ((rounds == look || spent) && (judge_look(result, "work", 1, rounds) || spent)) break;
        look = look_after(1, rounds);
    }
    goal_judge(result, "work", names[1]);
    bool confirmed = text_equal(result->tuning.outcome, TUNING_CONFIRMED);
    result_free(result);
    return confirmed;
}

struct simulated simulate(const struct program *program, const struct host *host, double budget,
                          struct random *random) {
    const double proof = 1.5 * program->seconds; // the tap slows a run
    struct world world = {program, host, random, .now = ALLOCATORS * proof};
    struct search *search = &world.search;
    *search = (struct search){.measures = {{INFINITY, false}, {log(1.10), true}},
                              .measure_count = 2,
                              .margin = log1p(DEFAULT_MARGIN),
                              .deadline = world.now +
                                          tune_search_share(budget - world.now, program->seconds),
                              .seed = random_next(random),
                              .context = &world,
                              .run = run_contender,
                              .compatible = always,
                              .now = now};
    for (size_t turn = 0; turn <= SETTINGS_EACH; turn++)
        for (size_t i = 0; i < ALLOCATORS; i++)
            vector_push(&search->contenders,
                        (struct contender){.allocator = i,
                                           .parts = {i * SETTINGS_EACH + turn - 1},
                                           .part_count = turn > 0,
                                           .complexity = (i ? 3 : 0) + (turn ? 2 : 0)});
    search_run(search);
    const struct contender *proposed = &search->contenders.items[search_choice(search)];
    struct simulated tuned = {
        .truth = truth_of(program, proposed), .settings = proposed->part_count, .runs = world.runs};
    world.now += 2 * proof;
    tuned.recommended = confirms(&world, tuned.truth, budget);
    tuned.seconds = world.now;
    search_free(search);
    return tuned;
}
