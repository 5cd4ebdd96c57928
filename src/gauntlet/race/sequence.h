// Runs a plan whose benchmarks must not overlap, as one race after another.
#pragma once

#include "trial/plan.h"

// As race_plan_run, which it is for a plan with no `sequence`. Each race is a source of the result.
enum exit_status race_in_sequence(const struct race_plan *plan, struct result *result,
                                  struct error *error);
