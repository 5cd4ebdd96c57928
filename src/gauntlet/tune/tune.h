// `gauntlet tune`: searches allocators and their settings, and confirms the best in a fresh race.
#pragma once

#include "trial/plan.h"
#include "tune/candidates.h"

struct tune_options {
    candidate_list candidates;
    bool named;        // the user chose the allocators, so one that cannot run is a failure
    bool skips_system; // the baseline's own settings are not to be searched
};

// The plan has one benchmark, and a variant for each allocator, with the baseline first. Its budget
// is for the whole search. The result must have its goal (goal_set), and gets the confirming race.
// Returns as race_plan_run does.
enum exit_status tune_run(const struct race_plan *plan, const struct tune_options *options,
                          struct result *result, struct error *error);

// Of a budget, the seconds that the search may have, if one run takes `run_seconds`.
double tune_search_share(double budget, double run_seconds);
