// The tool's libraries, programs and suites, found relative to its own file.
#pragma once

#include "base/alloc.h"

#define GTMALLOC_PART "lib/libgtmalloc.so.0"
#define LAUNCHER_PART "lib/gauntlet/gauntlet-launch"
#define DERIVED_ENTRIES_PART "lib/gauntlet/libgauntlet-derived.so"
#define ENDING_PART "lib/gauntlet/libgauntlet-ending.so"
#define PROOF_TAP_PART "lib/gauntlet/libgauntlet-proof.so"
#define GROWTH_TAP_PART "lib/gauntlet/libgauntlet-growth.so"
#define BLAME_TAP_PART "lib/gauntlet/libgauntlet-blame.so"

// The absolute path of a part such as those, whether or not it exists.
NEVER_NULL char *install_path(const char *part);
