// Explains a race that has been run, from further runs under the tap in src/tap/blame. The map:
//   blame           which runs to make
//   dossier         all that is known of a variant, and its entry
//   inquiry, watch  one instrumented run; its memory over time
//   shares          from timing runs to the split of CPU time
//   cause           from two splits to the cause of a difference
//   peaks           the cause of a difference in peak memory
//   counts, stacks, sites   from a census run to figures, call stacks and advice
#pragma once

#include "race/race.h"

// Fails if the tap is missing, which is better known before the race.
bool blame_check_installed(struct error *error);

// Adds entries (model/blame.h) to the race's result, and no samples. Returns STATUS_FAILED if
// a variant could not be instrumented: its entry has the reason. An interrupt keeps the entries of
// the benchmarks that are done.
enum exit_status blame_race(struct race *race, bool timer_only, struct error *error);
