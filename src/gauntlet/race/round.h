// One round of a heat: a run of each variant, whose samples are kept only if the round is whole.
#pragma once

#include "trial/trial.h"

struct race;
struct heat;

struct round {
    size_t number; // among those of its kind
    bool in_turns;
    size_t *order;
    struct outcome *outcomes; // for each variant
};

// round_end must follow.
struct round round_begin(struct race *race, const struct heat *heat, size_t number);

// Runs the variants one after another. Fails as trial_run does.
bool round_run_each(struct race *race, struct heat *heat, struct round *round, struct error *error);

// If the round `ran`, compares its outputs and adds its samples to `into`, unless that is NULL or
// the race has halted. Fails if it did not, or as trial_run does.
bool round_end(struct race *race, struct heat *heat, struct round *round, bool ran,
               struct result *into, struct error *error);
