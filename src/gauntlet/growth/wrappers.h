// Finds the call site in a stack: the first place that is not a wrapper, such as xmalloc.
#pragma once

#include "symbols/namer.h"
#include "tap/growth/layout.h"

// A function in a stack. An inlined one shares its frame with its caller.
struct step {
    struct frame frame;
    const struct place *place;
};
typedef VECTOR(struct step) step_list;

enum { SITE_STEPS = 4 };

struct site_path {
    struct step steps[SITE_STEPS]; // the site, and then its callers
    size_t count;                  // 0 for a stack that the ledger had no room for
    const char *through;           // the outermost wrapper that is not the system's, or NULL
};

// Set the first two; the rest starts as zero.
struct site_finder {
    const struct growth_ledger *ledger;
    struct namer *namer;
    struct index asked;   // functions whose callers have been counted
    VECTOR(bool) answers; // whether each has several
};

// What it returns belongs to the namer.
struct site_path site_finder_find(struct site_finder *finder, uint32_t stack);
void site_finder_free(struct site_finder *finder);
