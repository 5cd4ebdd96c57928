/* A thread's cache: for each class, a last-in, first-out stack of free blocks, and a few medium,
 * aligned and large blocks. A block goes into the cache of the thread that frees it, whoever
 * allocated it.
 *
 * Only a thread that is inside the cache's open gate may use it, or one that has taken it back.
 * Statistics read the counts from other threads, which is the one reason that those are atomic.
 */
#pragma once

#include "thread/aligned_cache.h"
#include "thread/gate.h"
#include "thread/large_cache.h"
#include "thread/medium_cache.h"

/* It holds its pace's `limit`, less `room`, blocks. A stack with no blocks and no room sends every
 * call to the slow path: that is how kinds that are no class, and threads with no cache, need no
 * test of their own.
 */
struct stack {
    void *top;
    _Atomic uint32_t room; /* A narrower count is slower to read back. */
    uint32_t reciprocal;   /* 2^32 over the class's size, rounded up. */
};
_Static_assert(sizeof(struct stack) == CLASS_STEP, "a rounded size is its stack's offset");

struct cache {
    struct stack stacks[KIND_COUNT];
    struct gate *gate;
    struct arena *arena; /* NULL until it is needed, and again once the cache is taken back. */
    uint64_t in_a_run;   /* Bit n - 1: class n has had a long run of frees. */
    uint64_t refilled;   /* Likewise: it has had a refill since the last review. */
    size_t capacity;     /* The bytes that the stacks could come to hold with no slow call. */
    size_t charged;      /* What it counts for in the sum of all caches. */
    size_t room_taken;   /* Likewise, without its large blocks. */
    struct medium_cache medium;
    struct large_cache large;
    struct aligned_cache aligned;
    struct pace {
        _Atomic uint16_t limit;
        uint16_t half;    /* Half the stack's capacity: what an overflow keeps. 0 until used. */
        uint16_t spilled; /* Blocks since the last refill, until they make a run. */
        uint16_t reviewed_length; /* The stack's, after the last review. */
        bool was_in_demand;       /* At that review. */
        uint8_t swings;  /* Times that it has overflowed and then run dry, at this length. */
        uint8_t refills; /* So far, up to a limit. */
    } paces[LAST_CLASS + 1];
    /* Another arena that the class's last overflow went to. Without taking blocks back from there,
     * a thread that replaces a sleeping thread's blocks would grow its own arena beside them. */
    struct arena *lenders[LAST_CLASS + 1];
};

ALWAYS_INLINE struct stack *cache_stack(struct cache *cache, size_t kind) {
    struct stack *stack = &cache->stacks[kind];
    /* Without this, gcc works the address out again for each atomic member. */
    __asm__("" : "+r"(stack));
    return stack;
}

/* Whether a block of a slab of this class may start here: a test of divisibility by multiplication
 * (Lemire, Kaser and Kurz, 2019). */
ALWAYS_INLINE bool stack_admits(const struct stack *stack, const void *block) {
    return (uint32_t)((uintptr_t)block % UNIT) * stack->reciprocal < stack->reciprocal;
}

/* The top block's seal has been checked. */
ALWAYS_INLINE void *stack_pop(struct stack *stack, void *block) {
    stack->top = ((struct chained *)block)->next;
    /* Most of malloc's time would otherwise go in waiting for the next block's link. */
    __builtin_prefetch(stack->top);
    store_relaxed(&stack->room, load_relaxed(&stack->room) + 1);
    return chain_unseal(block);
}

ALWAYS_INLINE void stack_push(struct stack *stack, void *block, uintptr_t key, uint32_t room) {
    chain_link_with_key(block, stack->top, key);
    stack->top = block;
    store_relaxed(&stack->room, room - 1);
}

/* The most that it may hold before its next slow call. */
static inline size_t cache_footprint(struct cache *cache) {
    return cache->capacity + cache->medium.budget + cache->aligned.budget +
           load_relaxed(&cache->large.bytes);
}

/* For zeroed memory. */
void cache_init(struct cache *cache, struct gate *gate);

/* Empties a cache without giving anything back. */
void cache_reset(struct cache *cache);

/* A block of the class, refilling its stack if need be; NULL when out of memory. Unless it
 * `may_grow`, the stack learns nothing, and refills are short. */
void *cache_alloc_small(struct cache *cache, size_t size_class, bool may_grow);
/* Pushes a block that has been checked, first making room if need be. */
void cache_free_small(struct cache *cache, size_t size_class, void *block);

/* What the gate's fast_max should be, unless the profile is on. */
size_t cache_fast_max(const struct cache *cache);

/* To be called before allocating if `in_a_run` is not 0. */
void cache_end_runs(struct cache *cache);

/* Gives back the blocks of sizes that have not been in demand lately. Each may be all
 * that keeps a slab or a region in use. */
void cache_review(struct cache *cache);

/* Gives every block back to its arena. */
void cache_flush(struct cache *cache);

/* Any thread may ask; the answer may be a moment old. */
size_t cache_class_bytes(struct cache *cache, size_t size_class);
size_t cache_bytes(struct cache *cache);

/* NULL, or what is wrong. */
const char *cache_verify(struct cache *cache);
