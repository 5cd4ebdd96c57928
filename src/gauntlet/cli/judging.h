// The options that every command with a report shares: how to judge, and where the report goes.
#pragma once

#include "cli/arguments.h"
#include "render/present.h"

// Applies --baseline, --margin, --fail-above and the like over what `criteria` already holds.
bool read_verdict_options(const struct arguments *arguments, struct criteria *criteria,
                          struct error *error);
// Likewise, and --control, which for files is part of merging them.
bool read_criteria(const struct arguments *arguments, struct criteria *criteria,
                   struct error *error);
// Fails if the result lacks a variant, benchmark or metric that its criteria name.
bool check_criteria_against(const struct arguments *arguments, const struct result *result,
                            struct error *error);

// Reads --all and the exports, and refuses those that could not be written.
bool read_presentation(const struct arguments *arguments, struct presentation *presentation,
                       struct error *error);

// The command line, quoted for a shell.
NEVER_NULL char *invocation_of(const struct arguments *arguments);
