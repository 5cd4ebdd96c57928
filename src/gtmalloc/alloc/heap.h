/* A separate heap: an arena of its own, whose blocks no thread caches.
 *
 * The first thread to allocate from it becomes its keeper, and takes small blocks with no lock from
 * a stock: for each class, a run of fresh blocks that the arena already counts as out. Frees, and
 * other threads' allocations, take the arena's lock.
 */
#pragma once

#include "alloc/samples.h"
#include "arena/arena.h"

/* Only the keeper writes to one: `end` under the arena's lock, `next` also without. A reader that
 * holds the lock may therefore see a block as in stock while the keeper is taking it. */
struct stock {
    char *_Atomic next;
    char *end;
};

/* The caller zeroes one, and registers its arena. */
struct heap {
    /* NULL, a thread's mark, or the heap itself once it has a limit. It never passes from one
     * thread to another, so relaxed loads suffice. */
    const void *_Atomic keeper;
    _Atomic bool has_samples; /* Read when the heap is emptied, by which time nobody uses it. */
    struct stock stocks[LAST_CLASS + 1];
    struct arena arena; /* Last, away from what the keeper reads: other threads write here. */
};

/* NULL for an arena that is no heap's. */
static inline struct heap *heap_of_arena(struct arena *arena) {
    return arena->role == ARENA_HEAP ? container_of(arena, struct heap, arena) : NULL;
}

/* An address that no other running thread has. */
ALWAYS_INLINE const void *heap_thread_mark(void) {
    return &samples_countdown;
}

/* A small block from the stock, or NULL. */
ALWAYS_INLINE void *heap_alloc_fast(struct heap *heap, size_t size) {
    if (unlikely(size > SMALL_MAX || load_relaxed(&heap->keeper) != heap_thread_mark()))
        return NULL;
    size_t size_class = class_of(size);
    struct stock *stock = &heap->stocks[size_class];
    char *block = load_relaxed(&stock->next);
    if (unlikely(block == stock->end) || (unlikely(samples_are_on()) && !samples_skip(size)))
        return NULL;
    store_relaxed(&stock->next, block + class_size(size_class));
    return block;
}

/* `size` is not 0. It fails as the process's heap does, but at once when past its own limit. */
void *heap_alloc(struct heap *heap, size_t size, size_t alignment, bool zero);

/* Enters a medium or large block in the profile. `heap` is NULL for the process's. */
void heap_record_sample(struct heap *heap, const void *block, size_t size);

/* SIZE_MAX for none. An allocation that the keeper is making meanwhile may go uncounted. */
void heap_set_limit(struct heap *heap, size_t bytes);

/* The usable bytes of live blocks. */
size_t heap_used(struct heap *heap);

/* Visits the live blocks with the arena's lock held. */
void heap_walk(struct heap *heap, block_visitor *visit, void *context);

/* The usable size of the live block at an address that a walk gave, or 0 if there is none now. */
size_t heap_block_size(struct heap *heap, const void *address);

/* Needs the arena's lock. */
size_t heap_stock_bytes(const struct heap *heap, size_t size_class);

/* These are for a heap that nobody else is using. */

/* Gives its whole free units to the page pool. */
void heap_release_free(struct heap *heap);
/* Frees every block, and makes it as good as new. */
void heap_empty(struct heap *heap);
