/* Walks over an arena's blocks, and checks its invariants. Both need the arena's lock. */
#pragma once

#include "arena/arena.h"

/* Visits each block that is out of the arena; returns what stopped it, or 0. */
int walk_blocks(struct arena *arena, block_visitor *visit, void *context);

/* NULL, or what is wrong. */
const char *walk_verify(struct arena *arena);

/* Whether a small block of this size could start here. Needs no lock. */
bool walk_is_small_block(const void *block, size_t size);
