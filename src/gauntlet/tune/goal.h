// What a search is for: one metric to improve, and limits on how much worse others may get.
#pragma once

#include "judge/judge.h"
#include "trial/plan.h"

// Adds a bound, or replaces that of the same metric.
void goal_keep(struct tuning *tuning, const char *metric, double limit);

// Takes the goal from the result's main metric, adds the default bound, and checks the names.
bool goal_set(struct result *result, const struct race_plan *plan, struct error *error);

// Adds the bounds as gates, so that a race goes on until they are decided too; and takes them away.
void goal_add_gates(struct result *result);
void goal_remove_gates(struct result *result);

// Judges the confirming race of `variant`, with the gates in place. Sets the tuning's outcome and
// the ratios of its bounds, and returns the ratio on the goal.
struct estimate goal_judge(struct result *result, const char *benchmark, const char *variant);
