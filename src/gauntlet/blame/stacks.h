// The call stacks of a census, and the names of their frames.
#pragma once

#include "model/blame.h"
#include "symbols/symbols.h"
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

// Looking a frame up is slow, so one of these serves all variants. Zeroed, it is empty.
struct namer {
    struct symbols symbols;
    struct index keys;
    VECTOR(place_list) places;
};

struct frame {
    const char *library; // "" if the code was in no file
    uint64_t offset;     // of the call, as the file has it
    place_list places;   // the namer's; never empty
};
struct frame namer_find(struct namer *namer, const struct census_ledger *ledger, uint64_t frame);
void namer_free(struct namer *namer);

// The function's name, or else the library and offset.
NEVER_NULL char *frame_name(const struct frame *frame, const struct place *place);

// Adds the keys `frames` and `stacks`.
void stacks_write(struct blame_entry *entry, const stack_list *stacks,
                  const struct census_ledger *ledger, struct namer *namer);
