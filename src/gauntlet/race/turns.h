// A heat whose variants take turns, so that drift in the machine's speed falls on all alike.
//
// Clocks run on while a copy is stopped: a sleep looks shorter, and an allocator's timers run fast.
// So ordinary rounds come first, and again now and then. They show whether turns suit the program,
// give every figure but time, and have the last word on that too.
//   turns.c        runs the two kinds of round, and falls back on the ordinary ones
//   suitability.c  says why turns do not suit a program, or hints that they would
//   agreement.c    checks the times from turns against the ordinary ones
#pragma once

#include "trial/plan.h"

#define TURN_SECONDS 0.02 // shorter turns are steadier, but cold caches begin to bias them

struct race;
struct heat;

// Zeroed, the heat has only ordinary rounds.
struct turns {
    struct result *ordinary; // the samples of the ordinary rounds, while it takes turns
    size_t ordinary_rounds;
    char *unsuitable; // why it is about to give turns up, or NULL
};

// Refuses a plan that demands turns and could not take them, whatever its programs do.
bool turns_check_plan(const struct race_plan *plan, struct error *error);

// Runs the first ordinary rounds, if the heat is to take turns. Fails as trial_run does, or if
// turns were demanded and do not suit.
bool turns_begin(struct race *race, struct heat *heat, struct error *error);
// Runs a round in turns, and an ordinary one if that is due.
bool turns_run_round(struct race *race, struct heat *heat, struct error *error);
// Gives turns up if they are known not to suit or, with `compare`, disagree with the ordinary
// rounds. The heat's rounds are then the ordinary ones.
void turns_review(struct race *race, struct heat *heat, bool compare);
// Frees the series that turns do not measure from the level of a look that did not depend on them.
void turns_after_look(struct race *race, const struct heat *heat);
void turns_free(struct turns *turns);

// Whether the metric's samples come from turns.
bool turns_measure(const struct benchmark_plan *plan, const char *metric);
// Whether that is so of all that the heat's verdicts and gates rest on.
bool turns_decide(const struct race *race, const struct heat *heat);
// The fewest ordinary rounds that give a verdict on memory.
size_t turns_least_ordinary(const struct race *race);

// Each gives the reason as a new string, or NULL if there is none.
char *turns_unsuitable_plan(const struct race_plan *race, const struct benchmark_plan *plan);
char *turns_unsuitable_program(const struct race *race, const struct heat *heat);
char *turns_disagreement(const struct race *race, const struct heat *heat);

// Whether every heat took turns to its end, and no verdict or gate is left open.
bool turns_have_settled(const struct race *race);

// Adds a note if turns would settle what an ordinary race has left unclear.
void turns_hint(struct race *race);
