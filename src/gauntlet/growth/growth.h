// Says why a program's memory grows, from one run under each variant. The map:
//   growth             which runs to make, and each one's entry
//   follow, watch      one run under the tap in src/tap/growth; when to look at it
//   look, mappings, heap   one look: the tree, a process's mappings, its pages and blocks
//   history            the looks that are kept, and where the program began to end
//   trend, diagnosis   whether a figure rises; from that, the cause
//   sites, wrappers    the call sites that answer for it
//   sentence           the same in words
#pragma once

#include "race/race.h"

struct growth_options {
    double limit; // seconds for each run; 0 for none
    bool unicode; // the progress line may have drawing characters
};

// Sets the race up, and adds an entry for each variant to its result's `growth`. A variant that
// fails, or cannot be followed, also gets a failure there. An interrupt ends the current run, which
// still gets its entry, and leaves out the later ones.
enum exit_status growth_race(struct race *race, struct growth_options options, struct error *error);
