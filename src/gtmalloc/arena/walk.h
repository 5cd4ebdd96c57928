/* Walks over an arena's blocks, and checks its invariants. Most need the arena's lock. */
#pragma once

#include "arena/arena.h"

/* Visits each block that is out of the arena; returns what stopped it, or 0. */
int walk_blocks(struct arena *arena, block_visitor *visit, void *context);

/* The usable size of the block that is out of the arena at this address, or 0. The address is one
 * that a block once had; its memory may be anybody's by now. */
size_t walk_block_size(const struct arena *arena, const void *address);

/* NULL, or what is wrong. */
const char *walk_verify(struct arena *arena);

/* Whether a small block of this size could start here. Needs no lock. */
bool walk_is_small_block(const void *block, size_t size);
