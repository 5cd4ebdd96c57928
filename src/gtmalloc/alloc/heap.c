#include "alloc/heap.h"

#include "alloc/alloc.h"
#include "alloc/background.h"
#include "alloc/reclaim.h"
#include "arena/block.h"
#include "arena/giving.h"
#include "arena/small.h"
#include "arena/walk.h"

#include <errno.h>

size_t heap_stock_bytes(const struct heap *heap, size_t size_class) {
    const struct stock *stock = &heap->stocks[size_class];
    return (uintptr_t)stock->end - (uintptr_t)load_relaxed(&stock->next);
}

static size_t all_stock_bytes(const struct heap *heap) {
    size_t bytes = 0;
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        bytes += heap_stock_bytes(heap, size_class);
    return bytes;
}

static void *take_small(struct heap *heap, size_t size_class) {
    struct stock *stock = &heap->stocks[size_class];
    size_t size = class_size(size_class);
    arena_lock(&heap->arena);
    if (!load_relaxed(&heap->keeper)) store_relaxed(&heap->keeper, heap_thread_mark());
    bool is_keeper = load_relaxed(&heap->keeper) == heap_thread_mark();
    char *block = load_relaxed(&stock->next);
    size_t count = 0;
    if (!is_keeper || block == stock->end) {
        struct batch row = small_take_row(&heap->arena, size_class, is_keeper);
        block = row.first;
        count = row.count;
    }
    if (is_keeper && block) store_relaxed(&stock->next, block + size);
    if (is_keeper && count) stock->end = block + count * size;
    arena_unlock(&heap->arena);
    return block;
}

static bool has_room(struct heap *heap, size_t size, size_t alignment) {
    size_t most = block_most_usable(size, alignment);
    arena_lock(&heap->arena);
    bool admitted = arena_admits(&heap->arena, most);
    arena_unlock(&heap->arena);
    return admitted;
}

static void *take_fitted(struct heap *heap, struct order order) {
    if (order_is_hopeless(order)) return NULL;
    arena_lock(&heap->arena);
    return block_alloc_and_unlock(&heap->arena, order);
}

static void *try_once(struct heap *heap, size_t size, size_t alignment, bool zero) {
    size_t size_class = block_class(size, alignment);
    if (!size_class) return take_fitted(heap, order_of(size, alignment, zero, false));
    void *block = take_small(heap, size_class);
    return block && zero ? memset(block, 0, size) : block;
}

void heap_record_sample(struct heap *heap, const void *block, size_t size) {
    if (heap) store_relaxed(&heap->has_samples, true);
    samples_record(block, size, heap);
}

void *heap_alloc(struct heap *heap, size_t size, size_t alignment, bool zero) {
    /* A large block would be mapped, and raise the peak, before the limit refused it. */
    if (size > MEDIUM_MAX && (size >= SIZE_BEYOND_HOPE || !has_room(heap, size, alignment)))
        return alloc_fail(ENOMEM);
    background_start_if_wanted();
    void *block;
    if (unlikely(samples_are_on()) && samples_are_due(size) &&
        (block = take_fitted(heap, order_of(size, alignment, zero, true)))) {
        heap_record_sample(heap, block, size);
        return block;
    }
    for (int attempt = 0; unlikely(!(block = try_once(heap, size, alignment, zero))); attempt++)
        if (!has_room(heap, size, alignment) || !reclaim_for_retry(size, attempt))
            return alloc_fail(ENOMEM);
    reclaim_if_grown();
    return block;
}

void heap_set_limit(struct heap *heap, size_t bytes) {
    arena_lock(&heap->arena);
    /* Only the keeper could give the stock back, so it stays, untouched, and is allowed for. */
    if (bytes != SIZE_MAX) store_relaxed(&heap->keeper, heap);
    if (__builtin_add_overflow(bytes, all_stock_bytes(heap), &bytes)) bytes = SIZE_MAX;
    heap->arena.limit = bytes;
    arena_unlock(&heap->arena);
}

size_t heap_used(struct heap *heap) {
    arena_lock(&heap->arena);
    size_t used = heap->arena.total.bytes - all_stock_bytes(heap);
    arena_unlock(&heap->arena);
    return used;
}

struct walk {
    const struct heap *heap;
    block_visitor *visit;
    void *context;
};

static bool is_in_stock(const struct heap *heap, const void *block, size_t size) {
    const struct stock *stock = &heap->stocks[size <= SMALL_MAX ? class_of(size) : 0];
    return (uintptr_t)block >= (uintptr_t)load_relaxed(&stock->next) &&
           (uintptr_t)block < (uintptr_t)stock->end;
}

static int visit_unless_in_stock(void *block, size_t size, void *context) {
    const struct walk *walk = context;
    return is_in_stock(walk->heap, block, size) ? 0 : walk->visit(block, size, walk->context);
}

size_t heap_block_size(struct heap *heap, const void *address) {
    arena_lock(&heap->arena);
    give_inbox_if_any(&heap->arena);
    size_t size = walk_block_size(&heap->arena, address);
    if (is_in_stock(heap, address, size)) size = 0;
    arena_unlock(&heap->arena);
    return size;
}

void heap_walk(struct heap *heap, block_visitor *visit, void *context) {
    arena_lock(&heap->arena);
    walk_blocks(&heap->arena, visit_unless_in_stock, &(struct walk){heap, visit, context});
    arena_unlock(&heap->arena);
}

static void give_stock_back(struct stock *stock, size_t size) {
    for (char *block; (block = load_relaxed(&stock->next)) != stock->end;) {
        store_relaxed(&stock->next, block + size);
        give_block(block);
    }
}

void heap_release_free(struct heap *heap) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        give_stock_back(&heap->stocks[size_class], class_size(size_class));
    arena_lock(&heap->arena);
    block_trim(&heap->arena);
    arena_unlock(&heap->arena);
}

void heap_empty(struct heap *heap) {
    if (load_relaxed(&heap->has_samples)) samples_forget_heap(heap);
    store_relaxed(&heap->has_samples, false);
    arena_lock(&heap->arena);
    memset(heap->stocks, 0, sizeof heap->stocks);
    store_relaxed(&heap->keeper, NULL);
    heap->arena.limit = SIZE_MAX;
    arena_unlock(&heap->arena);
    block_release_all(&heap->arena);
}
