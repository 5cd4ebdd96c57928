// --git and --build.
#pragma once

#include "cli/racing.h"

// Names the plan's revisions, before its variants are made from them.
bool read_revisions(const struct arguments *arguments, struct race_plan *plan, struct error *error);

// Copies and builds them, and checks that each will run its own program.
bool prepare_revisions(struct racing *racing, struct error *error);
