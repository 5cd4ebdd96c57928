/* A thread's few freed blocks of wide alignment, so that a page-aligned buffer costs no lock.
 *
 * They lie in mixed units and have no headers, so their sizes are kept here. The cache has room
 * only for as much as the thread has asked for, and a review of the thread's cache empties it.
 */
#pragma once

#include "arena/block.h"

enum { ALIGNED_SLOTS = 16 };

/* Zeroed memory is one that holds nothing and takes nothing. */
struct aligned_cache {
    _Atomic uint32_t bytes; /* Statistics read it from other threads. */
    uint32_t budget;
    uint16_t count;
    uint16_t least_alignment; /* Of the requests that it has missed. */
    uint16_t sizes[ALIGNED_SLOTS];
    void *blocks[ALIGNED_SLOTS]; /* Sealed, oldest first. */
};
_Static_assert(UNIT <= UINT16_MAX, "a size or an alignment has 16 bits");

/* Shorter blocks go to the stacks of their classes. */
static inline bool aligned_cache_is_for(size_t size, size_t alignment) {
    return size > SMALL_MAX && block_fits_a_unit(size, alignment) &&
           !block_is_medium(size, alignment);
}

/* A cached block that suits the request, or NULL. */
void *aligned_cache_take(struct aligned_cache *cache, size_t size, size_t alignment);

/* Tells it of a request that had to go to the arena. */
void aligned_cache_note_miss(struct aligned_cache *cache, size_t size, size_t alignment);

/* Offers it a live block of a mixed unit, and returns whether it was taken. */
bool aligned_cache_put(struct aligned_cache *cache, void *block, size_t size);

/* Empties it without giving anything back. */
void aligned_cache_reset(struct aligned_cache *cache);
void aligned_cache_flush(struct aligned_cache *cache);
bool aligned_cache_is_sound(const struct aligned_cache *cache);
