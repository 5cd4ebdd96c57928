#include "alloc/resize.h"

#include "alloc/foreign.h"
#include "alloc/heap.h"
#include "arena/large.h"
#include "arena/medium.h"
#include "base/text.h"

#include <errno.h>

static size_t medium_size(const void *block) {
    if (unlikely(!chunk_is_live(chunk_of(block)))) die_not_a_block(block);
    return chunk_usable(chunk_of(block));
}

size_t resize_usable_size(const void *block) {
    size_t kind = map_kind(block);
    if (kind_is_class(kind)) return class_size(kind);
    if (!block) return 0;
    if (kind == KIND_MEDIUM) return medium_size(block);
    if (kind == KIND_HEAP_SLAB) return map_span(block)->slab.block_size;
    struct span *span = large_find(block, kind);
    return span ? span->large.bytes : foreign_usable_size(block);
}

static struct heap *heap_of(struct span *span) {
    return heap_of_arena(span->owner);
}

/* A block of a heap stays in that heap. */
ALWAYS_INLINE void *move(void *block, size_t kind, size_t usable, size_t size, struct heap *heap) {
    int saved = size <= usable ? errno : 0;
    void *moved = heap ? heap_alloc(heap, size, MIN_ALIGNMENT, false) : alloc(size);
    if (unlikely(!moved)) {
        if (size > usable) return NULL;
        errno = saved;
        return block;
    }
    memcpy(moved, block, min_size(usable, size));
    free_as(block, kind);
    return moved;
}

/* To the profile, a block that is resized where it is counts as freed and allocated again. */
static void *sample_again(void *block, size_t size, struct heap *heap) {
    if (samples_are_due(size)) heap_record_sample(heap, block, size);
    return block;
}

static void *resize_medium(void *block, size_t size) {
    struct chunk *chunk = chunk_of(block);
    size_t usable = medium_size(block);
    if (size <= usable && usable - size < max_size(usable / 8, CACHE_LINE)) return block;
    struct heap *heap = chunk->state != CHUNK_LIVE ? heap_of(map_span(block)) : NULL;
    bool stays_medium = size > SMALL_MAX && size <= MEDIUM_MAX && chunk->state != CHUNK_SAMPLED;
    if (!stays_medium || !medium_resize(block, size))
        return move(block, KIND_MEDIUM, usable, size, heap);
    return unlikely(samples_are_on()) ? sample_again(block, size, heap) : block;
}

static void *resize_large(struct span *span, size_t kind, size_t size) {
    void *block = span->start;
    size_t usable = span->large.bytes;
    if (large_suits(span, size)) return block;
    struct heap *heap = heap_of(span);
    bool profiled = samples_are_on();
    /* First, since its address may be another block's by the time that it has moved. */
    if (profiled) samples_forget(block);
    void *resized = size > MEDIUM_MAX ? large_resize(span, size) : NULL;
    if (!resized) return move(block, kind, usable, size, heap);
    return profiled ? sample_again(resized, size, heap) : resized;
}

void *resize_slow(void *block, size_t kind, size_t size) {
    if (kind_is_class(kind)) return move(block, kind, class_size(kind), size, NULL);
    if (unlikely(size >= SIZE_BEYOND_HOPE)) return alloc_fail(ENOMEM);
    if (kind == KIND_MEDIUM) return resize_medium(block, size);
    if (kind == KIND_HEAP_SLAB) {
        struct span *span = map_span(block);
        size_t usable = span->slab.block_size;
        return resize_suits(usable, size) ? block : move(block, kind, usable, size, heap_of(span));
    }
    struct span *span = large_find(block, kind);
    if (span) return resize_large(span, kind, size);
    return move(block, kind, foreign_usable_size(block), size, NULL);
}
