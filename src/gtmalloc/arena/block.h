/* An arena's blocks of every size, with no cache in between. */
#pragma once

#include "arena/arena.h"

/* The class that gives a block this size and alignment, or 0 if none does. A slab is aligned, so
 * each of its blocks is aligned to any power of two that divides its size. */
static inline size_t block_class(size_t size, size_t alignment) {
    if (size > SMALL_MAX || alignment > SMALL_MAX) return 0;
    return class_of(round_up(max_size(size, 1), alignment));
}

static inline bool block_is_medium(size_t size, size_t alignment) {
    return size <= MEDIUM_MAX && alignment < UNIT;
}

/* A medium or large block, even for a small size. NULL when out of memory or past a limit. */
void *block_alloc_fitted(struct arena *arena, size_t size, size_t alignment, bool zero);

/* Gives whole free units to the page pool. Needs the arena's lock. */
void block_release_free(struct arena *arena);

/* As block_release_free, and gives the kernel the free pages of the units that stay. Returns
 * whether there were such pages. */
bool block_trim(struct arena *arena);

/* Frees every block of a heap that nobody else is using. */
void block_release_all(struct arena *arena);
