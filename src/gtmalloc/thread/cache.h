/* A thread's cache: for each class, a last-in, first-out stack of free blocks, and a few medium
 * blocks. A block goes onto the stack of the thread that frees it, whoever allocated it.
 *
 * Only the cache's thread writes to it. Statistics read the counts from other threads, which is the
 * one reason that those are atomic.
 */
#pragma once

#include "arena/slab.h"
#include "thread/medium_cache.h"

/* It holds `limit - room` blocks. A stack with no blocks and no room sends every call to the slow
 * path: that is how kinds that are no class, and threads with no cache, need no test of their own.
 */
struct stack {
    void *top;
    _Atomic uint32_t room;
    _Atomic uint16_t limit;
    uint8_t half;      /* Half its capacity: what an overflow keeps. */
    uint8_t overflows; /* Since the last refill. */
};
_Static_assert(sizeof(struct stack) == CLASS_STEP, "a rounded size is its stack's offset");

struct cache {
    struct stack stacks[KIND_COUNT];
    /* Larger sizes leave the fast path. It is SMALL_MAX; or 1 during a long run of frees, so that
     * the next allocation sees the run end; or 0 for good, under the profile. Other threads store
     * the 0, so the owner changes it only by exchange. A stale value only delays the first sample.
     */
    _Atomic size_t fast_max;
    uint64_t in_a_run; /* Bit n - 1: class n has had a long run of frees. */
    struct arena *arena;
    struct medium_cache medium;
    /* Another arena that the class's last overflow went to. Without taking blocks back from there,
     * a thread that replaces a sleeping thread's blocks would grow its own arena beside them. */
    struct arena *lenders[LAST_CLASS + 1];
};

ALWAYS_INLINE void *stack_pop(struct stack *stack) {
    void *block = stack->top;
    stack->top = chain_next(block);
    store_relaxed(&stack->room, load_relaxed(&stack->room) + 1);
    return block;
}

ALWAYS_INLINE void stack_push(struct stack *stack, void *block, uint32_t room) {
    chain_link(block, stack->top);
    stack->top = block;
    store_relaxed(&stack->room, room - 1);
}

/* Empties a cache without giving anything back. */
void cache_reset(struct cache *cache);

/* A block of the class, refilling its stack if need be; NULL when out of memory. */
void *cache_alloc_small(struct cache *cache, size_t size_class);
/* Pushes a block, first making room if need be. */
void cache_free_small(struct cache *cache, size_t size_class, void *block);

/* To be called before allocating if `in_a_run` is not 0. */
void cache_end_runs(struct cache *cache);

/* Gives every block back to its arena. */
void cache_flush(struct cache *cache);

/* Any thread may ask; the answer may be a moment old. */
size_t cache_class_bytes(struct cache *cache, size_t size_class);

/* NULL, or what is wrong. */
const char *cache_verify(struct cache *cache);
