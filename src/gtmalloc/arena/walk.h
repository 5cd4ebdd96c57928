/* Walks over an arena's blocks, and checks its invariants. Both need the arena's lock. */
#pragma once

#include "arena/arena.h"

/* Visits each block that is out of the arena; returns what stopped it, or 0. */
int walk_blocks(struct arena *arena, block_visitor *visit, void *context);

/* NULL, or what is wrong. */
const char *walk_verify(struct arena *arena);

/* Whether `block` is the start of a carved block in a slab of this size. Needs no lock. */
bool walk_is_slab_block(const void *block, size_t block_size);
