/* Medium blocks: an arena's close-fitting heap, whose regions grow and shrink by whole units.
 * All of this needs the arena's lock. */
#pragma once

#include "arena/arena.h"

/* `size` is at most FITTED_MAX, and `alignment` below UNIT. NULL if no free chunk fits, or past a
 * heap's limit. Sets *dirty to how many of the block's first bytes may not be zeros. */
void *medium_alloc(struct arena *arena, size_t size, size_t alignment, size_t *dirty);

/* Adds a chunk that fits. False when out of memory. */
bool medium_grow(struct arena *arena, size_t size, size_t alignment);

static inline size_t medium_resident_free(const struct medium *medium) {
    return excess_over(medium->fit.free_bytes, medium->untouched.bytes);
}

void medium_free(struct arena *arena, void *block);
bool medium_resize(struct arena *arena, void *block, size_t size);

/* Gives the page pool the units of one long free chunk, if there is one. */
bool medium_release_longest(struct arena *arena);

/* These give units to the page pool: the free ones, or all. */
void medium_release_free(struct arena *arena);
void medium_release_all(struct arena *arena);

/* Pays a debt with the whole pages in free chunks, and returns how many bytes. A debt that they
 * cannot cover is dropped. */
size_t medium_discard_free_pages(struct arena *arena, struct debt *debt);
