/* An arena's blocks of every size, with no cache in between. */
#pragma once

#include "arena/arena.h"

/* What the program asked for. It is packed so that it travels in two registers. */
struct order {
    size_t size;
    size_t alignment : 61;
    bool zero : 1;
    bool needs_header : 1; /* For a mark that `free` will find, even on a small block. */
    bool stays_home : 1;   /* No other arena is to lend it. */
};

static inline struct order order_of(size_t size, size_t alignment, bool zero, bool needs_header) {
    return (struct order){size, min_size(alignment, SIZE_BEYOND_HOPE), zero, needs_header, false};
}

static inline bool order_is_hopeless(struct order order) {
    return (order.size | order.alignment) >= SIZE_BEYOND_HOPE;
}

/* The class that gives a block this size and alignment, or 0 if none does. A slab is aligned, so
 * each of its blocks is aligned to any power of two that divides its size. */
static inline size_t block_class(size_t size, size_t alignment) {
    if (size > SMALL_MAX || alignment > SMALL_MAX) return 0;
    return class_of(round_up(max_size(size, 1), alignment));
}

/* A header before each block could cost a whole alignment, so this must be small beside the size.
 */
static inline bool block_is_medium(size_t size, size_t alignment) {
    return size <= MEDIUM_MAX && alignment <= max_size(size / 64, 4 * CACHE_LINE);
}

static inline bool block_fits_a_unit(size_t size, size_t alignment) {
    return size <= UNIT && alignment <= UNIT;
}

static inline bool block_is_large(size_t size, size_t alignment) {
    return !block_is_medium(size, alignment) && !block_fits_a_unit(size, alignment);
}

/* The most usable bytes that such a block of a heap can have. */
size_t block_most_usable(size_t size, size_t alignment);

/* A block that is of no class, or NULL when out of memory or past a limit. It is called with the
 * arena locked, and unlocks it before it clears the block. */
void *block_alloc_and_unlock(struct arena *arena, struct order order);

/* The rest need the arena's lock. */

/* Gives whole free units to the page pool. */
void block_release_free(struct arena *arena);

/* As block_release_free, and gives the kernel the free pages of the units that stay. Returns
 * whether there were such pages. */
bool block_trim(struct arena *arena);

/* About the most that block_trim could give back. */
size_t block_freed_since_trim(struct arena *arena);

struct tidying {
    size_t growth;        /* The fresh bytes to make up for. */
    size_t arenas;        /* How many share the waste that is tolerated. */
    bool trusts_idleness; /* An arena that has been idle since the last tidying will stay so. */
};

/* Gives back what the arena has free and is not using. */
void block_tidy(struct arena *arena, struct tidying tidying);

/* Goes on with a tidying that was cut short. */
void block_pay_debt(struct arena *arena);

/* Frees every block of a heap that nobody else is using. This one takes the lock itself. */
void block_release_all(struct arena *arena);
