/* A gt_heap inside the caller's buffer. */
#include "alloc/alloc.h"
#include "api/heap.h"

#include <errno.h>

gt_heap *gt_heap_new_in(void *buffer, size_t size) {
    size_t header = -(uintptr_t)buffer % _Alignof(gt_heap) + sizeof(gt_heap);
    if (!buffer || size <= header || size > PTRDIFF_MAX) return alloc_fail(EINVAL);
    gt_heap *heap = (gt_heap *)((char *)buffer + header - sizeof *heap);
    heap->separate = NULL;
    heap->next_to_visit = NULL;
    return buffer_init(&heap->buffer, (char *)(heap + 1), size - header) ? heap
                                                                         : alloc_fail(EINVAL);
}

void *buffer_heap_alloc(gt_heap *heap, size_t size, size_t alignment, bool zero) {
    void *block = buffer_alloc(&heap->buffer, size, alignment);
    if (!block) return alloc_fail(ENOMEM);
    return zero ? memset(block, 0, size) : block;
}

static int stop_from(void *block, size_t size, void *least) {
    (void)size;
    if ((uintptr_t)block < (uintptr_t) * (void **)least) return 0;
    *(void **)least = block;
    return 1;
}

/* The first live block that starts at `least` or later, or NULL. */
static void *first_block_from(struct chunk *start, void *least) {
    return fit_walk(start, stop_from, &least) ? least : NULL;
}

/* A walk holds on to a live block, since a freed one's header is lost when it merges. */
static void step_past(gt_heap *heap, void *block) {
    if (unlikely(heap->next_to_visit == block))
        heap->next_to_visit = first_block_from(chunk_of(block), (char *)block + 1);
}

void buffer_heap_free(gt_heap *heap, void *block) {
    step_past(heap, block);
    buffer_free(&heap->buffer, block);
}

void *buffer_heap_realloc(gt_heap *heap, void *block, size_t size) {
    void *next_to_visit = heap->next_to_visit;
    step_past(heap, block);
    void *resized = buffer_realloc(&heap->buffer, block, size);
    if (!resized || resized == block) heap->next_to_visit = next_to_visit;
    return resized ? resized : alloc_fail(ENOMEM);
}

int buffer_heap_walk(gt_heap *heap, gt_heap_visitor *visit, void *context) {
    void *outer = heap->next_to_visit; /* The visitor of one walk may start another. */
    int stop = 0;
    heap->next_to_visit = first_block_from(heap->buffer.first, NULL);
    for (void *block; !stop && (block = heap->next_to_visit);) {
        step_past(heap, block);
        stop = visit(block, chunk_usable(chunk_of(block)), context);
    }
    heap->next_to_visit = outer ? first_block_from(heap->buffer.first, outer) : NULL;
    return stop;
}
