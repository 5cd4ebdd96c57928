// The call stacks of a census, and the names of their frames.
#pragma once

#include "model/blame.h"
#include "symbols/namer.h"
#include "tap/blame/ledger.h"

// Estimates for the blocks of one stack or of several; see `struct stack`. Zeroed, it is empty.
struct figures {
    double blocks, bytes, smallest, largest;
    double lifetimes[LIFETIME_BINS], freed, freed_remotely, untracked, most_alive;
    double resizes, small_steps, step_bytes, moved_bytes;
};
void figures_add(struct figures *sum, const struct figures *more);
// Seconds that the lives in a bin are under; infinite for the last.
double lifetime_limit(size_t bin);

struct call_stack {
    const uint64_t *frames; // in the ledger, innermost first
    size_t depth;           // 0 for the stacks that the ledger had no room for
    struct figures figures;
};
typedef VECTOR(struct call_stack) stack_list;

// Distinct, and sorted by their frames, so that those with the same inner frames are neighbours.
stack_list stacks_of(const struct census_ledger *ledger);
// How many inner frames two have in common.
size_t stacks_shared(const struct call_stack *a, const struct call_stack *b);

// Adds the keys `frames` and `stacks`.
void stacks_write(struct blame_entry *entry, const stack_list *stacks,
                  const struct census_ledger *ledger, struct namer *namer);
