/* Where an arena's blocks without headers come from: slabs first, then the gaps of mixed units, and
 * fresh memory last. All of this needs the arena's lock. */
#pragma once

#include "arena/mixed.h"
#include "arena/slab.h"

/* Blocks of one class: a chain, or a row of neighbours that are not yet linked. */
struct batch {
    void *first;
    size_t count; /* 0 when out of memory. */
    bool is_row;
};

/* For a thread's cache: about `bytes`, a power of two. Past a page, it may be a whole free list. */
struct batch small_take_batch(struct arena *arena, size_t size_class, size_t bytes);

/* For a heap: one block or, if `wants_more`, perhaps a row. Empty too when past its limit. */
struct batch small_take_row(struct arena *arena, size_t size_class, bool wants_more);

/* One block of up to a unit, in a mixed unit. Unless it `may_grow`, only from room that the arena
 * already has. */
void *small_take_mixed(struct arena *arena, size_t size, size_t alignment, bool may_grow);
