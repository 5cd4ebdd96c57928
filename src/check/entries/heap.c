/* gt_heap, made of checked blocks. A heap in a caller's buffer is the core's own, and unchecked. */
#include "api/heap.h"

#include "check/base/locks.h"
#include "check/base/mappings.h"
#include "check/detect/blocks.h"
#include "check/detect/guards.h"

#include <errno.h>

/* The buffer may itself start a block. */
static bool is_in_buffer(gt_heap *heap) {
    union facts facts = record_find(heap).facts;
    return facts.family != FAMILY_HEAP_ITSELF || facts.state == STATE_RECYCLED;
}

static struct checked_heap *as_checked(gt_heap *heap) {
    return (struct checked_heap *)heap;
}

gt_heap *gt_heap_new(void) {
    struct request request = {
        .size = sizeof(struct checked_heap), .family = FAMILY_HEAP_ITSELF, .zeroed = true};
    return checked_alloc(&request, &UNWIND_CALLER);
}

static void *allocate(gt_heap *heap, struct request request, caller from) {
    request.family = FAMILY_IN_HEAP;
    request.heap = as_checked(heap);
    if (!request.size) return fail_with(EINVAL);
    if (!is_in_buffer(heap)) return checked_alloc(&request, from);
    return buffer_heap_alloc(heap, request.size, max_size(request.alignment, MIN_ALIGNMENT),
                             request.zeroed);
}

void *gt_heap_alloc(gt_heap *heap, size_t size) {
    return allocate(heap, (struct request){.size = size}, &UNWIND_CALLER);
}

void *gt_heap_calloc(gt_heap *heap, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return fail_with(ENOMEM);
    return allocate(heap, (struct request){.size = size, .zeroed = true}, &UNWIND_CALLER);
}

void *gt_heap_aligned_alloc(gt_heap *heap, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment)) return fail_with(EINVAL);
    return allocate(heap, (struct request){.size = size, .alignment = alignment}, &UNWIND_CALLER);
}

void *gt_heap_realloc(gt_heap *heap, void *block, size_t size) {
    if (!block || !size) return allocate(heap, (struct request){.size = size}, &UNWIND_CALLER);
    if (is_in_buffer(heap)) return buffer_heap_realloc(heap, block, size);
    return checked_resize(block, size, __func__, &UNWIND_CALLER);
}

void gt_heap_free(gt_heap *heap, void *block) {
    if (!is_in_buffer(heap))
        checked_free(block, &(struct release){.call = __func__}, &UNWIND_CALLER);
    else if (block)
        buffer_heap_free(heap, block);
}

void gt_heap_set_limit(gt_heap *heap, size_t bytes) {
    struct checked_heap *checked = as_checked(heap);
    if (is_in_buffer(heap)) {
        heap->buffer.limit = bytes ? bytes : SIZE_MAX;
        return;
    }
    take_lock(HEAPS_LOCK);
    checked->limit = bytes;
    drop_lock(HEAPS_LOCK);
}

size_t gt_heap_used(gt_heap *heap) {
    struct checked_heap *checked = as_checked(heap);
    if (is_in_buffer(heap)) return heap->buffer.used;
    take_lock(HEAPS_LOCK);
    size_t used = checked->used;
    drop_lock(HEAPS_LOCK);
    return used;
}

size_t heap_list(gt_heap *heap, void **blocks, size_t capacity) {
    size_t count = 0;
    take_lock(HEAPS_LOCK);
    list_for_each(link, as_checked(heap)->members)
        if (count < capacity) blocks[count++] = member_of_link(link)->start;
    drop_lock(HEAPS_LOCK);
    return count;
}

static size_t size_if_member(const struct checked_heap *heap, const void *address) {
    struct block block = record_find(address);
    bool is_member = block.facts.state == STATE_LIVE && block.facts.family == FAMILY_IN_HEAP &&
                     ((struct member *)block_base(&block))->heap == heap;
    return is_member ? block.facts.size : 0;
}

/* The visitor goes through a copy of the list, so that it may allocate and free. */
int gt_heap_walk(gt_heap *heap, gt_heap_visitor *visit, void *context) {
    struct checked_heap *checked = as_checked(heap);
    if (is_in_buffer(heap)) return buffer_heap_walk(heap, visit, context);
    take_lock(HEAPS_LOCK);
    size_t capacity = 2 * checked->count + 1; /* Other threads may add some. */
    drop_lock(HEAPS_LOCK);
    void **blocks = map_table(capacity * sizeof *blocks);
    if (!blocks) {
        errno = ENOMEM;
        return -1;
    }
    int stop = 0;
    for (size_t i = 0, count = heap_list(heap, blocks, capacity); i < count && !stop; i++) {
        size_t size = size_if_member(checked, blocks[i]);
        if (size) stop = visit(blocks[i], size, context);
    }
    unmap_table(blocks, capacity * sizeof *blocks);
    return stop;
}

static void *first_member(struct checked_heap *heap) {
    take_lock(HEAPS_LOCK);
    void *start = heap->members ? member_of_link(heap->members)->start : NULL;
    drop_lock(HEAPS_LOCK);
    return start;
}

void gt_heap_destroy(gt_heap *heap) {
    struct checked_heap *checked = as_checked(heap);
    if (is_in_buffer(heap)) return;
    struct release release = {.call = __func__};
    /* A second destroy finds poison in place of the list, and is reported below. */
    union facts facts = record_find(heap).facts;
    size_t count = facts.state == STATE_LIVE ? checked->count : 0;
    while (count--) checked_free(first_member(checked), &release, &UNWIND_CALLER);
    release.family = FAMILY_HEAP_ITSELF;
    checked_free(heap, &release, &UNWIND_CALLER);
}

/* For pools. A checked heap keeps no free memory of its own. */
void heap_trim(gt_heap *heap) {
    (void)heap;
}

/* HEAPS_LOCK is taken with the checker's other locks. */
void heap_at_fork(enum fork_step step) {
    (void)step;
}
