// The call sites that allocate most, and what could be done about them.
#pragma once

#include "blame/stacks.h"

// What a plain run costs, to estimate a gain from.
struct costs {
    double cpu, in_allocator; // seconds
    double calls;             // that allocate or free
};

// Adds the key `sites`.
void sites_write(struct blame_entry *entry, const stack_list *stacks,
                 const struct census_ledger *ledger, struct namer *namer,
                 const struct costs *costs);
