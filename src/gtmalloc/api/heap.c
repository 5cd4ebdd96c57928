/* gt_heap: a separate heap, or a buffer. */
#include "api/heap.h"

#include "alloc/heap.h"
#include "alloc/resize.h"
#include "arena/block.h"
#include "base/meta.h"

#include <errno.h>

struct record {
    gt_heap handle;
    struct heap separate;
};

/* Destroyed heaps wait here, empty, since an arena stays registered. */
static struct {
    struct lock lock;
    gt_heap *first;
} unused;

gt_heap *gt_heap_new(void) {
    lock_acquire(&unused.lock);
    gt_heap *heap = unused.first;
    if (heap) unused.first = heap->next_unused;
    lock_release(&unused.lock);
    if (heap) return heap;
    struct record *fresh = meta_alloc(sizeof *fresh);
    if (!fresh) return alloc_fail(ENOMEM);
    arena_register(&fresh->separate.arena, ARENA_HEAP);
    fresh->handle.separate = &fresh->separate;
    return &fresh->handle;
}

static NOINLINE void *allocate(gt_heap *heap, size_t size, size_t alignment, bool zero) {
    if (unlikely(!size)) return alloc_fail(EINVAL);
    if (heap->separate) return heap_alloc(heap->separate, size, alignment, zero);
    return buffer_heap_alloc(heap, size, alignment, zero);
}

/* Size 0 has a stock too, which is always empty. */
ALWAYS_INLINE void *from_stock(gt_heap *heap, size_t size) {
    return likely(heap->separate) ? heap_alloc_fast(heap->separate, size) : NULL;
}

ALWAYS_INLINE void *allocate_plain(gt_heap *heap, size_t size) {
    void *block = from_stock(heap, size);
    return likely(block) ? block : allocate(heap, size, MIN_ALIGNMENT, false);
}

void *gt_heap_alloc(gt_heap *heap, size_t size) {
    return allocate_plain(heap, size);
}

void *gt_heap_calloc(gt_heap *heap, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return alloc_fail(ENOMEM);
    void *block = from_stock(heap, size);
    return likely(block) ? memset(block, 0, size) : allocate(heap, size, MIN_ALIGNMENT, true);
}

void *gt_heap_aligned_alloc(gt_heap *heap, size_t alignment, size_t size) {
    if (unlikely(!is_power_of_two(alignment))) return alloc_fail(EINVAL);
    if (likely(alignment <= MIN_ALIGNMENT)) return allocate_plain(heap, size);
    void *block = size ? from_stock(heap, class_size(block_class(size, alignment))) : NULL;
    return block ? block : allocate(heap, size, alignment, false);
}

void *gt_heap_realloc(gt_heap *heap, void *block, size_t size) {
    if (!block || !size) return allocate(heap, size, MIN_ALIGNMENT, false);
    return heap->separate ? resize(block, size) : buffer_heap_realloc(heap, block, size);
}

void gt_heap_free(gt_heap *heap, void *block) {
    if (heap->separate)
        free_any(block);
    else if (block)
        buffer_heap_free(heap, block);
}

void gt_heap_set_limit(gt_heap *heap, size_t bytes) {
    if (!bytes) bytes = SIZE_MAX;
    if (heap->separate)
        heap_set_limit(heap->separate, bytes);
    else
        heap->buffer.limit = bytes;
}

size_t gt_heap_used(gt_heap *heap) {
    return heap->separate ? heap_used(heap->separate) : heap->buffer.used;
}

struct listing {
    void **blocks;
    size_t count, capacity; /* The count goes on past the capacity. */
};

static int list_block(void *block, size_t size, void *context) {
    (void)size;
    struct listing *listing = context;
    if (listing->count < listing->capacity) listing->blocks[listing->count] = block;
    listing->count++;
    return 0;
}

size_t heap_list(gt_heap *heap, void **blocks, size_t capacity) {
    struct listing listing = {blocks, 0, capacity};
    heap_walk(heap->separate, list_block, &listing);
    return min_size(listing.count, capacity);
}

/* The visitor goes through a list of the blocks, so that it runs with no lock held. */
int gt_heap_walk(gt_heap *heap, gt_heap_visitor *visit, void *context) {
    if (!heap->separate) return buffer_heap_walk(heap, visit, context);
    struct listing listing = {0};
    for (;;) {
        heap_walk(heap->separate, list_block, &listing);
        if (listing.count <= listing.capacity) break;
        free_any(listing.blocks);
        size_t capacity = listing.count + listing.count / 8;
        listing = (struct listing){alloc(capacity * sizeof *listing.blocks), 0, capacity};
        if (!listing.blocks) return -1;
    }
    int stop = 0;
    for (size_t i = 0; i < listing.count && !stop; i++) {
        size_t size = heap_block_size(heap->separate, listing.blocks[i]);
        if (size) stop = visit(listing.blocks[i], size, context);
    }
    free_any(listing.blocks);
    return stop;
}

void heap_trim(gt_heap *heap) {
    heap_release_free(heap->separate);
}

void gt_heap_destroy(gt_heap *heap) {
    if (!heap || !heap->separate) return;
    heap_empty(heap->separate);
    lock_acquire(&unused.lock);
    heap->next_unused = unused.first;
    unused.first = heap;
    lock_release(&unused.lock);
}

void heap_at_fork(enum fork_step step) {
    lock_at_fork(&unused.lock, step);
}
