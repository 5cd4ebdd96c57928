/* Medium blocks: an arena's close-fitting heap, whose regions grow and shrink by whole units. */
#pragma once

#include "arena/arena.h"

/* `size` is at most MEDIUM_MAX, and `alignment` below UNIT. NULL when out of memory. */
void *medium_alloc(struct arena *arena, size_t size, size_t alignment);

/* As medium_alloc, from the free memory that the arena already has. Also says how many
 * medium bytes the arena has out. */
void *medium_alloc_without_growing(struct arena *arena, size_t size, size_t alignment,
                                   size_t *out_bytes);

void medium_free(void *block);
bool medium_resize(void *block, size_t size);

/* These give units to the page pool: the free ones, or all. They need the arena's lock. */
void medium_release_free(struct arena *arena);
void medium_release_all(struct arena *arena);

/* Gives the kernel the whole pages of free chunks; returns whether there were any. Needs the lock.
 */
bool medium_discard_free_pages(struct arena *arena);
