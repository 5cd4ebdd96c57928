/* A thread's few freed large blocks, so that a scratch buffer costs no lock.
 *
 * It takes only a size that the thread has freed and then asked for again, and any request of
 * over 128 KiB that it cannot serve empties it. So it never holds memory beside a new long block.
 */
#pragma once

#include "arena/large.h"

enum { LARGE_SLOTS = 4, LARGE_LIFETIME = 16 };

/* Zeroed memory is an empty one. */
struct large_cache {
    _Atomic size_t bytes; /* Usable. Statistics read it from other threads. */
    struct span *slots[LARGE_SLOTS];
    size_t freed_sizes[LARGE_SLOTS]; /* The usable sizes of the last blocks that it let go. */
    size_t next_freed, frees_until_probe;
    size_t age; /* Slow calls since it last took a block. */
};

/* A cached block that suits a large size, or NULL. */
static inline void *large_cache_take(struct large_cache *cache, size_t size, size_t alignment) {
    for (struct span **slot = cache->slots; slot < cache->slots + LARGE_SLOTS; slot++) {
        struct span *span = *slot;
        if (!span || !large_suits(span, size) || (uintptr_t)large_block(span) & (alignment - 1))
            continue;
        *slot = NULL;
        span->large.is_cached = false;
        store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) - large_usable(span));
        return large_block(span);
    }
    return NULL;
}

void large_cache_flush(struct large_cache *cache);

/* To be called on a slow call for another size: the program may have moved on. */
static inline void large_cache_age(struct large_cache *cache) {
    if (load_relaxed(&cache->bytes) && ++cache->age > LARGE_LIFETIME) large_cache_flush(cache);
}

/* Tells it of a block that had to come from the arena. */
void large_cache_note_miss(struct large_cache *cache, struct span *span, size_t size);

/* Keeps the block, or frees it. */
void large_cache_free(struct large_cache *cache, struct span *span);
