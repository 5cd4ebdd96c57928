#include "alloc/alloc.h"

#include "alloc/background.h"
#include "alloc/foreign.h"
#include "alloc/reclaim.h"
#include "alloc/samples.h"
#include "arena/block.h"
#include "arena/large.h"
#include "arena/medium.h"
#include "base/text.h"

#include <errno.h>

void *alloc_fail(int error) {
    errno = error;
    return NULL;
}

/* Threads with no cache take turns in one arena, so each block gets cache lines of its own. */
static void *from_shared_arena(size_t size, size_t alignment, bool zero) {
    if (size <= MEDIUM_MAX) alignment = max_size(alignment, CACHE_LINE);
    if (size <= SMALL_MAX) size = round_up(size + CHUNK_HEADER, CACHE_LINE) - CHUNK_HEADER;
    return block_alloc_fitted(&shared_arena, size, alignment, zero);
}

static void *try_once(size_t size, size_t alignment, bool zero, bool sampled) {
    if (!thread_has_cache() && !thread_earn_cache(true))
        return from_shared_arena(size, alignment, zero);
    struct cache *cache = thread_cache;
    if (unlikely(cache->in_a_run)) cache_end_runs(cache);
    size_t size_class = block_class(size, alignment);
    /* A sample needs a header to be marked in, so that free's fast path need not look for it. */
    if (sampled || (!size_class && (size <= SMALL_MAX || !block_is_medium(size, alignment))))
        return block_alloc_fitted(cache->arena, size, alignment, zero);
    void *block = size_class ? cache_alloc_small(cache, size_class)
                             : medium_cache_alloc(&cache->medium, cache->arena, size, alignment);
    return block && zero ? memset(block, 0, size) : block;
}

static void *from_reserve(size_t size, size_t alignment, bool zero) {
    void *block = foreign_alloc_from_reserve(size, alignment);
    if (!block) return alloc_fail(ENOMEM);
    return zero ? memset(block, 0, size) : block;
}

static bool is_sampled(size_t size, size_t alignment) {
    /* alloc_fast has counted whatever has a class. */
    return block_class(size, alignment) ? samples_were_due(size) : samples_are_due(size);
}

static NOINLINE void *alloc_general(size_t size, size_t alignment, bool zero) {
    bool sampled = unlikely(samples_are_on()) && is_sampled(size, alignment);
    void *block;
    for (int attempt = 0; unlikely(!(block = try_once(size, alignment, zero, sampled))); attempt++)
        if (!reclaim_for_retry(size, attempt)) return from_reserve(size, alignment, zero);
    if (unlikely(sampled)) samples_record(block, size, NULL);
    background_start_if_wanted();
    return block;
}

/* A cached medium block, which the fast path passes over. */
ALWAYS_INLINE void *alloc_unsampled(size_t size, size_t alignment) {
    if (!medium_cache_is_for(size) || samples_are_on()) return NULL;
    return medium_cache_take(&thread_cache->medium, size, alignment);
}

void *alloc_slow(size_t size) {
    void *block = alloc_unsampled(size, MIN_ALIGNMENT);
    return block ? block : alloc_general(size, MIN_ALIGNMENT, false);
}

void *alloc_zeroed_slow(size_t size) {
    void *block = alloc_unsampled(size, MIN_ALIGNMENT);
    return block ? memset(block, 0, size) : alloc_general(size, MIN_ALIGNMENT, true);
}

void *alloc_aligned(size_t size, size_t alignment) {
    alignment = max_size(alignment, MIN_ALIGNMENT);
    void *block = alloc_fast(class_size(block_class(size, alignment)));
    if (!block) block = alloc_unsampled(size, alignment);
    return block ? block : alloc_general(size, alignment, false);
}

static void free_small(void *block, size_t size_class) {
    if (unlikely(!thread_has_cache())) {
        if (!thread_earn_cache(false)) {
            slab_give_block(block);
            return;
        }
        /* The last free went to the slab, so that is where a second one shows. */
        slab_check_not_just_freed(block);
    }
    cache_free_small(thread_cache, size_class, block);
}

static void free_medium(void *block) {
    uint32_t state = chunk_of(block)->state;
    if (likely(state == CHUNK_LIVE && thread_has_cache())) {
        medium_cache_overflow(&thread_cache->medium, block);
        return;
    }
    if (!chunk_is_live(chunk_of(block))) die_not_a_block(block);
    if (state == CHUNK_SAMPLED) samples_forget(block);
    medium_free(block);
}

static NOINLINE void free_general(void *block, size_t kind) {
    if (kind_is_class(kind)) {
        free_small(block, kind);
    } else if (kind == KIND_MEDIUM) {
        free_medium(block);
    } else if (kind == KIND_HEAP_SLAB) {
        slab_give_block(block);
    } else {
        struct span *span = large_find(block, kind);
        if (span && samples_are_on()) samples_forget(block);
        if (span)
            large_free(span);
        else
            foreign_free(block);
    }
}

void free_slow(void *block, size_t kind) {
    if (kind != KIND_MEDIUM || chunk_of(block)->state != CHUNK_LIVE ||
        !medium_cache_put(&thread_cache->medium, block))
        free_general(block, kind);
}
