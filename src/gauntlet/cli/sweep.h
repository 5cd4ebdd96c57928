// A sweep as a plan. Each combination of values is a benchmark; or, where there is only one
// variant, a variant.
#pragma once

#include "cli/arguments.h"
#include "trial/plan.h"

// Adds the benchmark that the command line describes, or one for each combination of its sweep.
bool read_benchmarks(const struct arguments *arguments, struct race_plan *plan,
                     struct error *error);

// Once the plan has its variants, names those benchmarks or turns them into variants. A plan with
// no -L or -P stays as it is.
bool arrange_sweep(const struct arguments *arguments, struct race_plan *plan, struct error *error);
