/* Small blocks: each unit holds one class, and has a free list of its own, so that blocks allocated
 * together lie together. */
#pragma once

#include "arena/arena.h"
#include "arena/chain.h"

/* Sets *chain to some free blocks of one slab, and returns how many. 0 means that memory is out or,
 * if it may not carve fresh blocks, that no slab has enough free. */
size_t slab_take_chain(struct arena *arena, size_t size_class, bool may_carve, void **chain);

/* Returns a NULL-terminated chain of one class to its slabs, whoever owns them. */
void slab_give_chain(void *chain, size_t size_class);

/* Returns one block, and stops the program if it has only just been returned. */
void slab_give_block(void *block);
void slab_check_not_just_freed(void *block);

/* The rest need the arena's lock. */

/* For a heap. Sets *first to a free block or, if `wants_more`, perhaps to a row of fresh ones, and
 * returns how many: NULL and 0 when out of memory or past its limit. */
size_t slab_take_run(struct arena *arena, size_t size_class, bool wants_more, char **first);

/* Gives the spare slabs to the page pool. */
void slab_release_spare(struct arena *arena);

/* Gives the kernel the free pages of slabs in use; returns whether there were any. */
bool slab_discard_free_pages(struct arena *arena);

/* Gives every slab of a heap to the page pool, in use or not. */
void slab_release_all(struct arena *heap);
