#include "alloc/alloc.h"

#include "alloc/background.h"
#include "alloc/bypass.h"
#include "alloc/foreign.h"
#include "alloc/reclaim.h"
#include "arena/block.h"
#include "arena/mixed.h"
#include "arena/tenancy.h"
#include "base/sparing.h"

#include <errno.h>

enum { CALLS_BETWEEN_REVIEWS = 512 };

void *alloc_fail(int error) {
    errno = error;
    return NULL;
}

/* Threads with no cache take turns in one arena, so each block gets cache lines of its own. */
static void *without_cache(struct order order) {
    if (order.size <= MEDIUM_MAX) order.alignment = max_size(order.alignment, CACHE_LINE);
    if (order.size <= SMALL_MAX && order.alignment == CACHE_LINE)
        order.size = round_up(order.size + CHUNK_HEADER, CACHE_LINE) - CHUNK_HEADER;
    arena_lock(&first_arena);
    give_inbox_if_any(&first_arena);
    return block_alloc_and_unlock(&first_arena, order);
}

static void *cleared_if(bool zero, void *block, size_t size) {
    if (!block || !zero) return block;
    if (size <= SPARING_FROM) return memset(block, 0, size);
    if (size > LARGEST_KEPT)
        large_clear(large_find(block, map_kind(block)), size);
    else
        zero_dirty_pages(block, size);
    return block;
}

static void *large_from(struct cache *cache, struct order order) {
    void *block = large_cache_take(&cache->large, order.size, order.alignment);
    if (block) return cleared_if(order.zero, block, order.size);
    if (order.size > MEDIUM_MAX)
        large_cache_flush(&cache->large);
    else
        large_cache_age(&cache->large);
    block = block_alloc_and_unlock(tenancy_lock(&cache->arena), order);
    size_t kind = map_kind(block);
    if (block && kind != KIND_MEDIUM)
        large_cache_note_miss(&cache->large, large_find(block, kind), order.size);
    return block;
}

static void *aligned_from(struct cache *cache, struct order order) {
    void *block = aligned_cache_take(&cache->aligned, order.size, order.alignment);
    if (block) return cleared_if(order.zero, block, order.size);
    aligned_cache_note_miss(&cache->aligned, order.size, order.alignment);
    return block_alloc_and_unlock(tenancy_lock(&cache->arena), order);
}

static void *from_cache(struct cache *cache, struct order order) {
    if (unlikely(cache->in_a_run)) cache_end_runs(cache);
    if (block_is_large(order.size, order.alignment)) return large_from(cache, order);
    large_cache_age(&cache->large);
    size_t size_class = block_class(order.size, order.alignment);
    if (size_class && !order.needs_header)
        return cleared_if(order.zero, cache_alloc_small(cache, size_class, takeback_has_room()),
                          order.size);
    if (aligned_cache_is_for(order.size, order.alignment) && !order.needs_header)
        return aligned_from(cache, order);
    if (order.needs_header || order.size <= SMALL_MAX ||
        !block_is_medium(order.size, order.alignment))
        return block_alloc_and_unlock(tenancy_lock(&cache->arena), order);
    void *block = medium_cache_take(&cache->medium, order.size, order.alignment);
    if (block) return cleared_if(order.zero, block, order.size);
    return medium_cache_miss(&cache->medium, &cache->arena, order, takeback_has_room());
}

static void *try_once(struct order order) {
    if (unlikely(order_is_hopeless(order))) return NULL;
    if (!thread_has_cache() && !thread_earn_cache(true)) return without_cache(order);
    static THREAD_LOCAL uint16_t slow_calls;
    if (unlikely(++slow_calls % CALLS_BETWEEN_REVIEWS == 0)) thread_flush_stale();
    struct cache *cache = thread_enter_cache();
    void *block = from_cache(cache, order);
    thread_leave_cache(cache);
    return block;
}

static void *last_resort(struct order order) {
    /* The thread's own arena needs a whole unit for a new class, where the first may have a gap. */
    void *block =
        order.size <= SMALL_MAX && order.alignment <= CACHE_LINE ? without_cache(order) : NULL;
    if (block) return block;
    block = foreign_alloc_from_reserve(order.size, order.alignment);
    return block ? cleared_if(order.zero, block, order.size) : alloc_fail(ENOMEM);
}

static bool is_sampled(size_t size, size_t alignment) {
    /* alloc_fast has counted whatever has a class. */
    return block_class(size, alignment) ? samples_were_due(size) : samples_are_due(size);
}

ALWAYS_INLINE void *alloc_with_locks(size_t size, size_t alignment, bool zero) {
    /* A sample is marked in its header, so that free's fast path need not look for it. */
    bool sampled = unlikely(samples_are_on()) && is_sampled(size, alignment);
    struct order order = order_of(size, alignment, zero, sampled);
    void *block;
    /* A longer block would raise the peak before the debt was paid, and takes long to fill anyway.
     */
    if (likely(size <= FITTED_MAX)) instalment_begin();
    for (int attempt = 0; unlikely(!(block = try_once(order))); attempt++) {
        instalment_end();
        if (!reclaim_for_retry(size, attempt)) return last_resort(order);
    }
    if (unlikely(sampled)) samples_record(block, size, NULL);
    reclaim_if_grown();
    instalment_end();
    background_start_if_wanted();
    return block;
}

static NOINLINE void *alloc_general(size_t size, size_t alignment, bool zero) {
    void *block;
    if (!bypass_begin_call())
        block = alloc_with_locks(size, alignment, zero);
    else if (!(block = bypass_alloc(size, alignment)))
        alloc_fail(ENOMEM);
    bypass_end_call();
    return block;
}

ALWAYS_INLINE void *take_cached(struct cache *cache, size_t size, size_t alignment) {
    if (block_is_medium(size, alignment)) return medium_cache_take(&cache->medium, size, alignment);
    if (block_fits_a_unit(size, alignment))
        return aligned_cache_take(&cache->aligned, size, alignment);
    return large_cache_take(&cache->large, size, alignment);
}

/* A cached block of no class, which the fast path passes over. */
ALWAYS_INLINE void *alloc_cached(size_t size, size_t alignment) {
    if (size <= SMALL_MAX) return NULL;
    struct gate *gate = this_thread.gate;
    struct cache *cache = this_thread.cache;
    void *block = NULL;
    gate_enter(gate);
    if (likely(load_relaxed(&gate->fast_max))) block = take_cached(cache, size, alignment);
    gate_leave(gate);
    return block;
}

void *alloc_slow(size_t size) {
    void *block = alloc_cached(size, MIN_ALIGNMENT);
    return block ? block : alloc_general(size, MIN_ALIGNMENT, false);
}

void *alloc_zeroed_slow(size_t size) {
    void *block = alloc_cached(size, MIN_ALIGNMENT);
    return block ? cleared_if(true, block, size) : alloc_general(size, MIN_ALIGNMENT, true);
}

void *alloc_aligned(size_t size, size_t alignment) {
    alignment = max_size(alignment, MIN_ALIGNMENT);
    size_t size_class = block_class(size, alignment);
    void *block = size_class ? alloc_fast(class_size(size_class)) : alloc_cached(size, alignment);
    return block ? block : alloc_general(size, alignment, false);
}

static void free_small(void *block, size_t size_class) {
    if (unlikely(chain_is_sealed(block))) die_double_free(block);
    if (unlikely(!thread_has_cache()) && !thread_earn_cache(false)) {
        give_block(block);
        return;
    }
    struct cache *cache = thread_enter_cache();
    large_cache_age(&cache->large);
    cache_free_small(cache, size_class, block);
    thread_leave_cache(cache);
}

static void free_in_slab(void *block, size_t size_class) {
    if (unlikely((uint32_t)((uintptr_t)block % UNIT) % (uint32_t)class_size(size_class)))
        die_not_a_block(block);
    free_small(block, size_class);
}

static bool cache_aligned(void *block, size_t size) {
    if (!thread_has_cache()) return false;
    struct cache *cache = thread_enter_cache();
    bool is_cached = aligned_cache_put(&cache->aligned, block, size);
    thread_leave_cache(cache);
    return is_cached;
}

static void free_mixed(void *block) {
    size_t size = mixed_size(block);
    if (unlikely(!size)) die_not_a_block(block);
    bool suits_a_stack = size <= SMALL_MAX && !((uintptr_t)block & (natural_alignment(size) - 1));
    bool is_heaps = map_span(block)->owner->role == ARENA_HEAP;
    /* A heap's fresh blocks may hold an old seal, and its frees check the bitmap at once. */
    if (!is_heaps && unlikely(chain_is_sealed(block))) die_double_free(block);
    if (!is_heaps && suits_a_stack)
        free_small(block, class_of(size));
    else if (is_heaps || !cache_aligned(block, size))
        give_block(block);
}

static void free_uncached_medium(void *block) {
    uint32_t state = chunk_of(block)->state;
    if (!chunk_is_live(chunk_of(block))) die_not_a_block(block);
    if (state == CHUNK_SAMPLED) samples_forget(block);
    if (state != CHUNK_LIVE || !thread_has_cache()) {
        give_block(block);
        return;
    }
    struct cache *cache = thread_enter_cache();
    large_cache_age(&cache->large);
    medium_cache_overflow(&cache->medium, block);
    thread_leave_cache(cache);
}

static void free_large(struct span *span) {
    if (unlikely(samples_are_on())) samples_forget(large_block(span));
    if (!thread_has_cache() || span->owner->role == ARENA_HEAP) {
        large_free(span);
        return;
    }
    struct cache *cache = thread_enter_cache();
    large_cache_free(&cache->large, span);
    thread_leave_cache(cache);
}

NOINLINE void free_slow(void *block, size_t kind) {
    if (bypass_begin_call()) {
        bypass_free_later(block);
    } else if (kind_is_class(kind)) {
        free_in_slab(block, kind);
    } else if (kind == KIND_MEDIUM) {
        free_uncached_medium(block);
    } else if (kind == KIND_MIXED) {
        free_mixed(block);
    } else if (kind == KIND_HEAP_SLAB) {
        give_block(block);
    } else {
        struct span *span = large_find(block, kind);
        if (span)
            free_large(span);
        else
            foreign_free(block);
    }
    bypass_end_call();
}

ALWAYS_INLINE bool cache_medium(void *block) {
    struct gate *gate = this_thread.gate;
    gate_enter(gate);
    bool is_cached = gate_is_open(gate) && medium_cache_put(&this_thread.cache->medium, block);
    gate_leave(gate);
    return is_cached;
}

void free_medium(void *block) {
    /* If another processor has these lines, reading them first would fetch them twice. */
    prefetch_for_writing(chunk_of(block));
    prefetch_for_writing(block);
    if (unlikely(chunk_of(block)->state != CHUNK_LIVE || !cache_medium(block)))
        free_slow(block, KIND_MEDIUM);
}
