// The inside of a search:
//   search.c, scores.c, combine.c  decide what to run next, and what is best
//   configurations.c  proves the allocators, and makes a contender of each candidate that suits one
//   runs.c      runs a contender for the search
//   record.c    writes what was tried into the result
//   goal.c      says what is sought, and judges the confirming race
//   tune.c      puts the steps in order, within the budget
#pragma once

#include "proof/proof.h"
#include "race/heat.h"
#include "tune/search.h"
#include "tune/tune.h"

// What the search's contender of the same number is, and what became of it.
struct configuration {
    struct variant_plan variant;
    bool checked;      // its turn has come, and its settings have been checked
    bool refused;      // it never ran, because it would not have been what it claims
    bool was_proposed; // and the fresh race ruled it out
    enum failure_reason reason;
    char *trouble, *stderr_tail; // NULL unless it failed or was refused
};

struct tuner {
    const struct race_plan *plan;
    const struct tune_options *options;
    struct result *result;
    struct error *error;

    // A race that runs no rounds. It holds the workspace, the input and what --setup started.
    struct race *race;
    struct evidence *evidence; // for each of the plan's variants
    struct search search;
    VECTOR(struct configuration) configurations;

    const char *metrics[MOST_MEASURES]; // of the search's measures
    double floors[MOST_MEASURES];       // stand in for values that have no logarithm
    bool rates[MOST_MEASURES];          // higher is better

    double started, budget;
    double proof_seconds; // that the baseline's proof took
    double patience;      // the timeout of a contender's run; 0 until the baseline has run
    bool stopped;         // by an interrupt, or by `error`
    char status[80];      // for the progress line
};

// configurations.c

// Fails on an interrupt, or if a command could not start.
bool configurations_enter(struct tuner *tuner);
// Makes it first, if the search has added its contender since.
struct configuration *configuration_of(struct tuner *tuner, size_t contender);
// Records why, and takes the contender out of the search.
void configuration_fail(struct tuner *tuner, size_t contender, enum failure_reason reason,
                        const char *trouble, const char *stderr_tail);
void configurations_free(struct tuner *tuner);

// runs.c

// Sets the search's measures and callbacks.
void runs_connect(struct tuner *tuner);
// A contender's trial. It points into `benchmark`, a copy of the plan's with a timeout.
struct trial runs_trial(struct tuner *tuner, size_t contender, struct benchmark_plan *benchmark);

// A contender that takes this long, where the baseline took `seconds`, has lost or has hung.
static inline double patience_for(double seconds) {
    return 4 * seconds + 3;
}

// record.c

void record_search(struct tuner *tuner, size_t proposed);
void record_winner(struct tuner *tuner, size_t winner, struct estimate ratio);
// Warns of contenders that failed. The baseline's failure, or a named allocator's, is the result's.
void record_troubles(struct tuner *tuner);
