/* Slabs that are mostly free, and stay so because of a few blocks that live long. They turn into
 * mixed units. All of this needs the arena's lock. */
#pragma once

#include "arena/mixed.h"

/* Fills in where the slab's blocks that are out lie. False if its free list is damaged. */
bool sparse_find_bounds(const struct span *span, struct bounds *bounds);

/* Turns a slab that has room for such blocks, if the arena's slabs have much free. */
bool sparse_donate(struct arena *arena, size_t size, size_t alignment);

/* Sets `sizes_drift`. Such room is used even before free units: it would otherwise still be waste
 * when larger blocks need those units. */
void sparse_review(struct arena *arena);

/* The free bytes in the arena's slabs. */
size_t sparse_free_bytes(const struct arena *arena);

/* Pays a debt with the free pages in slabs and mixed units of which at least `least_free` bytes are
 * free. Returns how many bytes. A debt that they cannot cover is dropped. */
size_t sparse_discard_free_pages(struct arena *arena, size_t least_free, struct debt *debt);
