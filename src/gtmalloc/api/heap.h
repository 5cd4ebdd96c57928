/* What the rest of the library needs of gt_heap. */
#pragma once

#include "arena/buffer.h"
#include "base/lock.h"
#include "gtmalloc.h"

struct gt_heap {
    struct heap *separate; /* NULL for a heap in a buffer. */
    void *next_to_visit;   /* In a buffer that is being walked: a live block, or NULL. */
    union {
        struct buffer buffer;
        gt_heap *next_unused;
    };
};

/* For a heap in a buffer. `size` is not 0, and `block` is not NULL. */
void *buffer_heap_alloc(gt_heap *heap, size_t size, size_t alignment, bool zero);
void *buffer_heap_realloc(gt_heap *heap, void *block, size_t size);
void buffer_heap_free(gt_heap *heap, void *block);
int buffer_heap_walk(gt_heap *heap, gt_heap_visitor *visit, void *context);

/* The checker has its own heap.c, and so its own version of what follows. */

/* Gives whole free units to the page pool. The heap is in no buffer, and nobody else uses it. */
void heap_trim(gt_heap *heap);

/* Stores the addresses of up to `capacity` live blocks, and returns how many. It allocates nothing.
 * The heap is in no buffer. */
size_t heap_list(gt_heap *heap, void **blocks, size_t capacity);

void heap_at_fork(enum fork_step step);
