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
void free_medium(void *block);
void free_slow(void *block, size_t kind);
COLD void *alloc_fail(int error);

/* A small block from this thread's stack, or NULL. */
ALWAYS_INLINE void *alloc_fast(size_t size) {
    struct gate *gate = this_thread.gate;
    struct cache *cache = this_thread.cache;
    void *block = NULL;
    gate_enter(gate);
    /* Under the profile, every small allocation takes the second way and is counted. */
    if (likely(size <= load_relaxed(&gate->fast_max)) ||
        (size <= SMALL_MAX && samples_count(size) && gate_is_open(gate))) {
        struct stack *stack = cache_stack(cache, class_of(size));
        void *top = stack->top;
        if (likely(top && chain_is_sealed(top))) block = stack_pop(stack, top);
    }
    gate_leave(gate);
    return block;
}

ALWAYS_INLINE void *alloc(size_t size) {
    void *block = likely(size <= SMALL_MAX) ? alloc_fast(size) : NULL;
    return likely(block) ? block : alloc_slow(size);
}

ALWAYS_INLINE void *alloc_zeroed(size_t count, size_t size) {
    if (unlikely(__builtin_mul_overflow(count, size, &size))) size = SIZE_MAX;
    void *block = alloc_fast(size);
    return likely(block) ? memset(block, 0, size) : alloc_zeroed_slow(size);
}

ALWAYS_INLINE void free_as(void *block, size_t kind) {
    struct gate *gate = this_thread.gate;
    struct stack *stack = cache_stack(this_thread.cache, kind);
    gate_enter(gate);
    uint32_t is_open = load_relaxed(&gate->open), room = load_relaxed(&stack->room);
    uintptr_t key = chain_key(block);
    if (likely(room & is_open && stack_admits(stack, block) && !chain_may_be_sealed(block, key))) {
        stack_push(stack, block, key, room);
        gate_leave(gate);
        return;
    }
    gate_leave(gate);
    if (block) free_slow(block, kind);
}

ALWAYS_INLINE void free_any(void *block) {
    size_t kind = map_kind(block);
    if (unlikely(kind == KIND_MEDIUM))
        free_medium(block);
    else
        free_as(block, kind);
}
