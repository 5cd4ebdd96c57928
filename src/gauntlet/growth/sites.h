// The call sites that answer for a part of memory.
#pragma once

#include "growth/history.h"
#include "growth/trend.h"
#include "symbols/namer.h"

enum site_choice {
    SITES_THAT_GROW, // whose live blocks still grew, late in the period
    SITES_THAT_PIN,  // whose blocks lie in the fragmented pages, at the last look
    SITES_THAT_HOLD, // the most, at the last look
};

// Fills the entry's sites, largest first.
void sites_choose(struct growth_entry *entry, enum site_choice choice, const history *looks,
                  struct period period, const struct growth_ledger *ledger, struct namer *namer);
