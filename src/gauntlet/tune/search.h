// The search for the best contender, apart from any process or clock, so that it can be simulated.
//
// It runs in rounds. All contenders get a first run; after that a shrinking field of those that
// could still be best runs beside the baseline, and settings that help are combined. What it picks
// is flattered by luck, and is only a proposal for a fresh race.
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

enum { MOST_MEASURES = 12, MOST_PARTS = 4 };
enum { GOAL = 0, BASELINE = 0 }; // the first measure, and the first contender

// A metric, as a cost: its logarithm, with the sign that makes lower better.
struct measure {
    double limit; // on the cost above the baseline's; INFINITY for none
    bool steady;  // a busy machine does not move it, as with memory
};

struct observation {
    size_t place; // among all the runs of the search
    double costs[MOST_MEASURES];
};

// An allocator with none, one or several of its candidate settings.
struct contender {
    size_t allocator;
    size_t parts[MOST_PARTS], part_count; // the caller's numbers for them, in rising order
    unsigned complexity;                  // 0 for the baseline; a combination adds up its parts'

    bool failed;
    VECTOR(struct observation) runs;
    double seconds;               // that its last run took
    double scores[MOST_MEASURES]; // the typical costs above the baseline's, once it has run
};

enum run_outcome { RUN_DONE, RUN_FAILED, RUN_STOP };

struct search {
    struct measure measures[MOST_MEASURES];
    size_t measure_count;
    double margin;   // the smallest difference in cost that matters
    double deadline; // by `now`; the baseline's first run may still set it
    uint64_t seed;
    // The baseline, and then the others with at most one part, in the order to try them.
    VECTOR(struct contender) contenders;

    void *context;
    // Runs a contender once, and fills `costs` and `seconds`.
    enum run_outcome (*run)(void *context, size_t contender, double *costs, double *seconds);
    bool (*compatible)(void *context, size_t part, size_t other_part);
    double (*now)(void *context);

    size_t rounds, runs;
    double noise[MOST_MEASURES]; // the standard deviation of one run's cost
};

// Ends when the choice is clear, the time is up, or a run says to stop.
void search_run(struct search *search);
void search_free(struct search *search);

// scores.c

// Estimates the scores and the noise from the runs so far.
void search_score(struct search *search);
// The standard error of a contender's cost.
double score_error(const struct search *search, const struct contender *contender, size_t measure);
// The first measure whose limit its score is beyond, or GOAL if there is none.
size_t limit_broken(const struct search *search, const struct contender *contender);
// The one that is most surely good, among those within the limits. It may be the baseline.
size_t search_leader(const struct search *search);
// The simplest that does as well as the leader, never the baseline. If none is within the limits,
// the best of the rest. BASELINE only if no other has run.
size_t search_choice(const struct search *search);

static inline bool has_score(const struct contender *contender) {
    return contender->runs.count && !contender->failed;
}

// Whether it is expected to beat the baseline, within the limits.
static inline bool is_promising(const struct search *search, const struct contender *contender) {
    return contender->scores[GOAL] < -search->margin && !limit_broken(search, contender);
}

// combine.c

// Adds the combinations that the scores make most promising, at most `most`.
void search_combine(struct search *search, size_t most);
// Whether `whole` has the allocator and all the parts of `part`.
bool contender_includes(const struct contender *whole, const struct contender *part);
