/* Slabs: each unit holds small blocks of one class, and has a free list of its own, so that blocks
 * allocated together lie together. All of this needs the arena's lock. */
#pragma once

#include "arena/arena.h"
#include "arena/chain.h"

/* Makes an empty slab of a unit that is in no list, to be carved next. */
void slab_start(struct arena *arena, size_t size_class, struct span *span);

/* Enter a slab in its class's lists, and take it out. */
void slab_enrol(struct slab_class *class, struct span *span);
void slab_withdraw(struct slab_class *class, struct span *span);

/* What is free and resident in the class's slabs. */
size_t slab_free_bytes(const struct slab_class *class);

/* Sets *chain to up to `most` free blocks of the first slab in a state, and returns how many. */
size_t slab_take_chain(struct arena *arena, size_t size_class, enum slab_state state, size_t most,
                       void **chain);

/* Sets *first to a row of fresh blocks of the slab that is being carved, and returns how many:
 * those that end within the next multiple of `bytes`, and at least one. */
size_t slab_carve(struct arena *arena, size_t size_class, size_t bytes, char **first);

/* Puts back `count` blocks of one slab, already linked from `first` to `last`. */
void slab_put_back(struct arena *arena, struct span *span, void *first, void *last, size_t count);

/* Whether a block that is out starts here. It walks the free list if the block looks freed. */
bool slab_has_out(const struct span *span, const void *block);

/* Gives every slab of a heap to the page pool, in use or not. */
void slab_release_all(struct arena *heap);
