/* The process's heap: the fast paths, and the routing of everything else by size or kind.
 * A failed allocation returns NULL with errno set to ENOMEM; nothing else changes errno. */
#pragma once

#include "alloc/samples.h"
#include "thread/thread.h"

#include <string.h>

void *alloc_slow(size_t size);
void *alloc_zeroed_slow(size_t size);
/* `alignment` is a power of two. */
void *alloc_aligned(size_t size, size_t alignment);
void free_slow(void *block, size_t kind);
COLD void *alloc_fail(int error);

/* A small block from this thread's stack, or NULL. */
ALWAYS_INLINE void *alloc_from_stack(struct cache *cache, size_t size) {
    struct stack *stack = &cache->stacks[class_of(size)];
    return likely(stack->top) ? stack_pop(stack) : NULL;
}

ALWAYS_INLINE void *alloc_fast(size_t size) {
    struct cache *cache = thread_cache;
    if (unlikely(size > load_relaxed(&cache->fast_max))) {
        /* Under the profile every small allocation is counted here. */
        if (size > SMALL_MAX || unlikely(!samples_count(size))) return NULL;
    }
    return alloc_from_stack(cache, size);
}

ALWAYS_INLINE void *alloc(size_t size) {
    void *block = alloc_fast(size);
    return likely(block) ? block : alloc_slow(size);
}

ALWAYS_INLINE void *alloc_zeroed(size_t count, size_t size) {
    if (unlikely(__builtin_mul_overflow(count, size, &size))) size = SIZE_MAX;
    void *block = alloc_fast(size);
    return likely(block) ? memset(block, 0, size) : alloc_zeroed_slow(size);
}

ALWAYS_INLINE void free_as(void *block, size_t kind) {
    struct stack *stack = &thread_cache->stacks[kind];
    uint32_t room = load_relaxed(&stack->room);
    if (likely(room && stack->top != block))
        stack_push(stack, block, room);
    else if (block)
        free_slow(block, kind);
}

ALWAYS_INLINE void free_any(void *block) {
    free_as(block, map_kind(block));
}
