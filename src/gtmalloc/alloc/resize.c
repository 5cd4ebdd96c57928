#include "alloc/resize.h"

#include "alloc/bypass.h"
#include "alloc/foreign.h"
#include "alloc/heap.h"
#include "alloc/reclaim.h"
#include "arena/large.h"
#include "arena/large_resize.h"
#include "arena/medium.h"
#include "arena/mixed.h"
#include "base/sparing.h"
#include "base/text.h"

#include <errno.h>

/* Copying this much takes about as long as cutting a block and merging it again. */
#define MOVED_WHEN_SHRUNK (16 * KIB)

static size_t medium_size(const void *block) {
    if (unlikely(!chunk_is_live(chunk_of(block)))) die_not_a_block(block);
    return chunk_usable(chunk_of(block));
}

/* For KIND_HEAP_SLAB and KIND_MIXED. */
static size_t headerless_size(const void *block, size_t kind) {
    size_t size = kind == KIND_MIXED ? mixed_size(block) : map_span(block)->block_size;
    if (unlikely(!size)) die_not_a_block(block);
    return size;
}

size_t resize_usable_size(const void *block) {
    size_t kind = map_kind(block);
    if (kind_is_class(kind)) return class_size(kind);
    if (!block) return 0;
    if (kind == KIND_MEDIUM) return medium_size(block);
    if (kind == KIND_HEAP_SLAB || kind == KIND_MIXED) return headerless_size(block, kind);
    struct span *span = large_find(block, kind);
    return span ? large_usable(span) : foreign_usable_size(block);
}

static struct heap *heap_of(struct span *span) {
    return heap_of_arena(span->owner);
}

/* A block of a heap stays in that heap. */
ALWAYS_INLINE void *move(void *block, size_t usable, size_t size, struct heap *heap) {
    int saved = size <= usable ? errno : 0;
    void *moved = heap ? heap_alloc(heap, size, MIN_ALIGNMENT, false) : alloc(size);
    if (unlikely(!moved)) {
        if (size > usable) return NULL;
        errno = saved;
        return block;
    }
    size_t bytes = min_size(usable, size);
    if (bytes > SPARING_FROM)
        copy_dirty_pages(moved, block, bytes);
    else
        memcpy(moved, block, bytes);
    free_any(block);
    return moved;
}

/* To the profile, a block that is resized where it is counts as freed and allocated again. */
static void *sample_again(void *block, size_t size, struct heap *heap) {
    if (samples_are_due(size)) heap_record_sample(heap, block, size);
    return block;
}

static bool resize_medium_in_place(void *block, size_t size) {
    struct arena *arena = arena_lock_owner(map_span(block));
    /* Headroom spares a long buffer that creeps most of these calls. */
    bool creeps = size > MEDIUM_MAX && size > chunk_usable(chunk_of(block));
    bool is_resized = (creeps && medium_resize(arena, block, size + size / 16)) ||
                      medium_resize(arena, block, size);
    arena_unlock(arena);
    return is_resized;
}

static void *resize_medium(void *block, size_t size) {
    struct chunk *chunk = chunk_of(block);
    size_t usable = medium_size(block);
    if (size <= usable && usable - size < max_size(usable / 8, CACHE_LINE)) return block;
    struct heap *heap = chunk->state != CHUNK_LIVE ? heap_of(map_span(block)) : NULL;
    bool stays_medium = size > SMALL_MAX && size <= (heap ? MEDIUM_MAX : FITTED_MAX) &&
                        chunk->state != CHUNK_SAMPLED;
    /* Cutting it short would strand the rest between its neighbours. Whole, it serves the next
     * request like the one that made it. */
    bool is_mostly_spare = !heap && size <= usable / 2 && size <= MOVED_WHEN_SHRUNK;
    if (!stays_medium || is_mostly_spare || !resize_medium_in_place(block, size))
        return move(block, usable, size, heap);
    return unlikely(samples_are_on()) ? sample_again(block, size, heap) : block;
}

static void *resize_large(struct span *span, size_t size) {
    void *block = large_block(span);
    size_t usable = large_usable(span);
    if (large_suits(span, size)) return block;
    struct heap *heap = heap_of(span);
    bool profiled = samples_are_on();
    if (size > usable) thread_flush_large();
    /* First, since its address may be another block's by the time that it has moved. */
    if (profiled) samples_forget(block);
    /* A move would copy whatever an earlier block left in the pages that this one never touched. */
    bool stays_large = size > MEDIUM_MAX || (size >= UNIT && span->large.is_unproven && !heap);
    void *resized = stays_large ? large_resize(span, size) : NULL;
    if (!resized) return move(block, usable, size, heap);
    reclaim_if_grown();
    return profiled ? sample_again(resized, size, heap) : resized;
}

static void *resize_with_locks(void *block, size_t kind, size_t size) {
    if (unlikely(size >= SIZE_BEYOND_HOPE)) return alloc_fail(ENOMEM);
    if (kind == KIND_MEDIUM) return resize_medium(block, size);
    if (kind == KIND_HEAP_SLAB || kind == KIND_MIXED) {
        size_t usable = headerless_size(block, kind);
        struct heap *heap = heap_of(map_span(block));
        if (!heap && unlikely(chain_is_sealed(block))) die_double_free(block);
        return resize_suits(usable, size) ? block : move(block, usable, size, heap);
    }
    struct span *span = large_find(block, kind);
    if (span) return resize_large(span, size);
    return move(block, foreign_usable_size(block), size, NULL);
}

/* For a call that takes the bypass: the block's usable size, or 0 if it is a heap's. */
static size_t size_if_movable(const void *block, size_t kind) {
    /* The forking thread holds the locks, and lets nothing change meanwhile. */
    lock_all_held = true;
    size_t usable = resize_usable_size(block);
    struct span *span = kind == KIND_UNKNOWN ? large_find(block, kind) : map_span(block);
    lock_all_held = false;
    return span && heap_of(span) ? 0 : usable;
}

void *resize_slow(void *block, size_t kind, size_t size) {
    if (kind_is_class(kind)) return move(block, class_size(kind), size, NULL);
    for (;;) {
        bool bypasses = bypass_begin_call();
        size_t usable = bypasses ? size_if_movable(block, kind) : 0;
        void *resized = bypasses ? NULL : resize_with_locks(block, kind, size);
        if (usable) resized = move(block, usable, size, NULL);
        bypass_end_call();
        /* A heap's block must stay in its heap, and so waits for the fork to end. */
        if (!bypasses || usable) return resized;
    }
}
