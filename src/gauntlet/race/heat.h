// The inside of a race. A heat is one benchmark under one memory limit:
//   qualify.c  takes the untimed runs that prove each variant
//   heat.c     runs a heat's variants, and deals with their failures and outputs
//   round.c    runs one round, and records it
//   turns.h    has the variants of a round take turns
//   pace.c     decides when a heat has had enough, and says how long that will take
//   race.c     sets up, and takes the heats in turn, a round at a time
#pragma once

#include "race/outputs.h"
#include "race/progress.h"
#include "race/race.h"
#include "race/round.h"
#include "race/turns.h"
#include "trial/hooks.h"

// What the heats of one benchmark share.
struct course {
    const struct benchmark_plan *plan;
    char *input; // a file that can be read again and again, or NULL
    struct variables_size padded_size;
    char *folder; // {dir} of --setup and --cleanup; NULL until it has been set up
    hook_list hooks;
    struct habits *habits; // for each variant
    bool deep_bound;       // its program loads a library with RTLD_DEEPBIND
};

enum { EXIT_STATUSES = 256 };

// What the runs of a variant in a heat have shown.
struct entrant {
    size_t looks, asleep;            // of its ordinary runs, as in an outcome
    double peak;                     // bytes
    bool exited_with[EXIT_STATUSES]; // in any timed run that counts as a sample
};

struct heat {
    struct course *course;
    const struct memory_limit *limit; // NULL outside any cgroup
    char *name;
    string_list benchmarks; // those that its readings belong to
    bool *out;              // for each variant: it has failed, and runs no more
    struct outputs outputs;
    struct entrant *entrants; // for each variant
    struct turns turns;
    size_t rounds;       // that give the main metric: those in turns, if it takes turns
    size_t rounds_begun; // of either kind
    double spent;        // seconds, on those
    double round_cost;   // seconds; before the first round, a guess
    bool finished, has_timelines;
};

struct race {
    const struct race_plan *plan;
    struct result *result;
    struct workspace workspace;
    VECTOR(struct course) courses;
    VECTOR(struct heat) heats;
    size_t baseline;
    size_t comparisons; // that the report will have on one metric
    bool halted;        // by a failure, without keep_going

    struct progress progress;
    const struct heat *current_heat;
    const struct variant_plan *current_variant;
    const char *untimed_work; // what the current run is for; NULL within a round
    double started, round_started;
};

void heat_init(struct heat *heat, struct race *race, struct course *course,
               const struct memory_limit *limit);
void heat_free(struct heat *heat);

// How many variants still run in it.
size_t heat_entrants(const struct race *race, const struct heat *heat);

// The trial of a variant, which becomes the one that the progress line shows.
struct trial heat_trial(struct race *race, const struct heat *heat, size_t variant);

// Records a failure, and takes the variant out of the heat.
void heat_fail(struct race *race, struct heat *heat, size_t variant, int32_t round,
               enum failure_reason reason, const char *detail, const char *stderr_tail);

// Records what went wrong in a run, if anything.
void heat_take_outcome(struct race *race, struct heat *heat, size_t variant, int32_t round,
                       const struct outcome *outcome);

// A variant's series in `from`, or NULL.
const struct series *heat_series(const struct race *race, const struct heat *heat,
                                 const struct result *from, size_t variant, enum own_metric metric);

// These fail as trial_run does. A round that is cut short leaves no samples.
bool heat_run_variant(struct race *race, struct heat *heat, size_t variant, int32_t round,
                      struct outcome *outcome, struct error *error);
bool heat_check_outputs(struct race *race, struct heat *heat, struct outcome *outcomes,
                        int32_t round, struct error *error);
bool heat_warm_up(struct race *race, struct heat *heat, struct error *error);
bool heat_run_round(struct race *race, struct heat *heat, struct error *error);
// Warns of outputs and exit statuses that differ.
bool heat_finish(struct race *race, struct heat *heat, struct error *error);

// Refuses the variants whose library or program is unfit, with no run.
void qualify_by_inspection(struct race *race, struct course *course);
// Proves the others.
bool qualify_by_running(struct race *race, struct course *course, struct error *error);

// Call it before each round. It looks at the verdicts when the stopping rule allows.
bool pace_has_enough(struct race *race, struct heat *heat);
// Records the level of a heat's last look, however it ended.
void pace_close(struct race *race, struct heat *heat);
// The seconds that each heat may take.
double pace_budget(const struct race *race);
void pace_announce(struct race *race);
// Redraws the progress line of the race that `context` points to.
void pace_show(void *context);
