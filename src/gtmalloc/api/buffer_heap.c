/* A gt_heap inside the caller's buffer. */
#include "alloc/alloc.h"
#include "api/heap.h"

#include <errno.h>

gt_heap *gt_heap_new_in(void *buffer, size_t size) {
    size_t header = -(uintptr_t)buffer % _Alignof(gt_heap) + sizeof(gt_heap);
    if (!buffer || size <= header || size > PTRDIFF_MAX) return alloc_fail(EINVAL);
    gt_heap *heap = (gt_heap *)((char *)buffer + header - sizeof *heap);
    heap->separate = NULL;
    return buffer_init(&heap->buffer, (char *)(heap + 1), size - header) ? heap
                                                                         : alloc_fail(EINVAL);
}

void *buffer_heap_alloc(gt_heap *heap, size_t size, size_t alignment, bool zero) {
    void *block = buffer_alloc(&heap->buffer, size, alignment);
    if (!block) return alloc_fail(ENOMEM);
    return zero ? memset(block, 0, size) : block;
}

void *buffer_heap_realloc(gt_heap *heap, void *block, size_t size) {
    void *resized = buffer_realloc(&heap->buffer, block, size);
    return resized ? resized : alloc_fail(ENOMEM);
}
