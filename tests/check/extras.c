/* A program that is linked to gtmalloc, and uses its heaps and pools. */
#include "subject.h"

#include "gtmalloc.h"

#include <errno.h>

static int add_size(void *block, size_t size, void *total) {
    *(size_t *)total += size;
    memset(block, 0, size);
    return 0;
}

static gt_heap *volatile kept_heap;
static gt_pool *volatile kept_pool;

CASE sound(void) {
    gt_heap *heap = gt_heap_new();
    gt_heap_set_limit(heap, 1000);
    free(gt_heap_calloc(heap, 10, 90));
    char *block = realloc(gt_heap_aligned_alloc(heap, 256, 600), 700);
    REQUIRE(block && gt_heap_alloc(heap, 200) && !gt_heap_alloc(heap, 200) && errno == ENOMEM);
    size_t total = 0;
    REQUIRE(gt_heap_walk(heap, add_size, &total) == 0 && total == 900);
    REQUIRE(gt_heap_used(heap) == 900 && !gt_heap_alloc(heap, 0) && errno == EINVAL);
    gt_heap_destroy(heap);

    void *buffer = gt_malloc(1 << 16);
    heap = gt_heap_new_in(buffer, 1 << 16);
    gt_heap_free(heap, gt_heap_realloc(heap, gt_heap_alloc(heap, 10), 100));
    REQUIRE(gt_heap_used(heap) == 0);
    gt_heap_destroy(heap);
    free(buffer);

    gt_set_limit_handler(NULL, malloc(10));
    kept_heap = gt_heap_new();
    *(void **)gt_heap_alloc(kept_heap, 8) = malloc(10);
    kept_pool = gt_pool_new(32);
    gt_pool_free(kept_pool, gt_pool_alloc(kept_pool));
    gt_pool_trim(kept_pool, 0);
    REQUIRE(gt_pool_alloc(kept_pool) && !gt_verify());
}

CASE write_after_destroy(void) {
    gt_heap *heap = gt_heap_new();
    char *block = gt_heap_alloc(heap, 24);
    gt_heap_destroy(heap);
    AT(block, 0) = 0;
}

CASE write_past_pool_object(void) {
    gt_pool *pool = gt_pool_new(24);
    AT(gt_pool_alloc(pool), 24) = 0;
    gt_pool_destroy(pool);
}

CASE lost_heap(void) {
    hide(gt_heap_alloc(gt_heap_new(), 24));
}

RUN_CASES(ENTRY(sound), ENTRY(write_after_destroy), ENTRY(write_past_pool_object), ENTRY(lost_heap))
