/* Giving small and medium blocks back to the arenas that own them.
 *
 * If the owner is locked, the blocks go to its inbox, which the next holder of the lock empties. A
 * thread waits only once that is full, or for a heap's block, since a heap's counts must be exact.
 */
#pragma once

#include "arena/arena.h"

/* A NULL-terminated chain of blocks from slabs, mixed units or regions, none of them a heap's.
 * Returns how many units that has emptied. */
size_t give_chain(void *chain);

/* One block of any arena. It stops the program if that is no block that is out. */
void give_block(void *block);

/* Needs the arena's lock. */
void give_from_inbox(struct arena *arena);

static inline void give_inbox_if_any(struct arena *arena) {
    if (unlikely(load_relaxed(&arena->inbox))) give_from_inbox(arena);
}
