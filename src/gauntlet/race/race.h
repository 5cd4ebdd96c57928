// Runs a plan, and fills a result with its samples.
#pragma once

#include "trial/trial.h"

struct race;

// The plan and the result must outlive the race. The result's criteria say which variant is the
// baseline and when the verdicts are clear, so set them first. NULL if the plan cannot be run.
struct race *race_new(const struct race_plan *plan, struct result *result, struct error *error);

// Sets up, proves the variants and runs the rounds. Failures of variants are in the result. So are
// the whole rounds before an interrupt (see interrupt_signal), or before an error that ends it.
// Returns STATUS_DONE, or the status that such an error calls for.
enum exit_status race_run(struct race *race, struct error *error);

// Only the part of race_run before the rounds, for a caller that makes its own runs.
enum exit_status race_set_up(struct race *race, struct error *error);

// Runs the clean-up commands, ends all that is left and frees the race. Fails if a clean-up does.
bool race_end(struct race *race, struct error *error);

// All three steps.
enum exit_status race_plan_run(const struct race_plan *plan, struct result *result,
                               struct error *error);
