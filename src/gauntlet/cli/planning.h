// From options to a plan. Each function changes only what its options name, so that they can be
// applied over a suite file's values.
#pragma once

#include "cli/arguments.h"
#include "trial/plan.h"

// The shell that commands run through, or NULL.
const char *shell_of(const struct arguments *arguments);

// The benchmark that compare's operands and options describe.
bool read_benchmark(const struct arguments *arguments, struct benchmark_plan *benchmark,
                    struct error *error);

// The options that suit any benchmark: --timeout, --pin, how outputs are compared, and the server.
bool read_benchmark_options(const struct arguments *arguments, struct benchmark_plan *benchmark,
                            struct error *error);

// --output and --same-output.
bool read_output_policy(const struct arguments *arguments, enum output_policy *policy,
                        struct error *error);
// Whether each operand is a whole command, and not one word of one.
bool operands_are_commands(const struct arguments *arguments);

// Counts, the budget, the seed (a fresh one unless it is given) and memory limits.
bool read_race_options(const struct arguments *arguments, struct race_plan *plan,
                       struct error *error);

// Adds the variants of -a and -n to a plan that has its benchmarks, and applies --env. With no -a,
// a plan that already has variants keeps them.
bool read_variants(const struct arguments *arguments, struct race_plan *plan, struct error *error);

// "a, b, c", for a message.
NEVER_NULL char *variant_names(const struct race_plan *plan);
