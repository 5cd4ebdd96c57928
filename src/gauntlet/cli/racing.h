// The course of every command that races: check, run, report.
#pragma once

#include "cli/arguments.h"
#include "cli/checkpoint.h"
#include "render/present.h"
#include "trial/plan.h"

struct racing {
    const struct arguments *arguments;
    struct race_plan plan;
    struct result *result;
    struct presentation presentation;
    struct checkpoint checkpoint;
    bool build_failed;
};

// Starts with an empty plan and result.
struct racing racing_new(const struct arguments *arguments);
// Frees it, and returns the tool's exit status: `status`, unless an interrupt or a build ended it.
int racing_end(struct racing *racing, int status);

// Fills the plan from compare's operands and options.
bool racing_read_program(struct racing *racing, struct error *error);

// For a plan that has its benchmarks: applies the other options, and refuses whatever can be known
// to be wrong before the first run. Under --memory it may start the tool again (cgroup_acquire).
bool racing_prepare(struct racing *racing, struct error *error);

// Shows and exports the result of a race that ended with `status` and, unless that is STATUS_DONE,
// with `error`. Returns the status for racing_end.
int racing_report(struct racing *racing, enum exit_status status, struct error *error);
