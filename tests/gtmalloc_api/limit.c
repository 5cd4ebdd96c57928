/* The process's limit. */
#include "cases.h"
#include "figures.h"

#include <string.h>

#define LIMIT (24 * MIB)

/* Touches every page, and returns the blocks linked through their first word. */
static void *fill(size_t size, size_t *bytes) {
    void *chain = NULL;
    *bytes = 0;
    for (void **block; (block = malloc(size)); chain = block, *bytes += size) {
        memset(block, 1, size);
        *block = chain;
        CHECK(*bytes < LIMIT);
    }
    CHECK(errno == ENOMEM);
    return chain;
}

CASE(each_size_in_turn_can_fill_the_limit_and_no_more, NATIVE) {
    const size_t sizes[] = {64, 1000, 5000, 100 * KIB, MIB, 48};
    size_t before = status_bytes("RssAnon"), bytes;
    gt_set_limit(LIMIT);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        void *chain = fill(sizes[i], &bytes);
        CHECK(bytes > LIMIT * 8 / 10 && status_bytes("RssAnon") < before + LIMIT + MIB);
        free_chain(chain);
    }
    CHECK(statistics().resident.peak <= LIMIT && statistics().limit == LIMIT);
    CHECK_HEAP();
}

CASE(scattered_cached_pages_give_way_under_the_limit, NATIVE) {
    size_t bytes;
    gt_set_limit(LIMIT);
    /* Every eighth slab is emptied, and no large block fits in such a hole. */
    for (void **block = fill(512, &bytes), **next; block; block = next) {
        next = *block;
        if ((uintptr_t)block / (32 * KIB) % 8 == 0) free(block);
    }
    CHECK(statistics().cached.now > MIB);
    CHECK(fill(MIB, &bytes));
    CHECK(statistics().resident.peak <= LIMIT);
}

CASE(every_way_to_allocate_obeys_the_limit, ANYWHERE) {
    gt_heap *heap = gt_heap_new();
    gt_pool *pool = gt_pool_new(2 * LIMIT);
    char *block = calloc(2, MIB);
    gt_set_limit(LIMIT);
    CHECK_FAILS(gt_malloc(LIMIT), ENOMEM);
    CHECK_FAILS(gt_calloc(2, LIMIT), ENOMEM);
    CHECK_FAILS(gt_aligned_alloc(4 * MIB, LIMIT), ENOMEM);
    CHECK_FAILS(gt_realloc(block, 2 * LIMIT), ENOMEM);
    CHECK_FAILS(gt_heap_alloc(heap, LIMIT), ENOMEM);
    CHECK_FAILS(gt_pool_alloc(pool), ENOMEM);
    CHECK(block[2 * MIB - 1] == 0);
    free(block);
    gt_set_limit(0);
    CHECK(gt_pool_alloc(pool));
}

static struct {
    size_t calls, size;
    void *ballast;
} handled;

static void drop_ballast(size_t size, void *context) {
    CHECK(context == &handled && statistics().cached.now < 256 * KIB);
    handled.calls++;
    handled.size = size;
    /* A failure in here does not call it again. */
    CHECK_FAILS(gt_malloc(LIMIT), ENOMEM);
    free(handled.ballast);
    handled.ballast = NULL;
}

CASE(the_handler_runs_once_and_only_after_the_caches_are_gone, ANYWHERE) {
    gt_set_limit(LIMIT);
    gt_set_limit_handler(drop_ballast, &handled);
    handled.ballast = malloc(16 * MIB);
    free_chain(allocate_chain(60000, 100));
    free(malloc(7 * MIB));
    CHECK(handled.calls == 0);
    errno = 0;
    CHECK(gt_malloc(12 * MIB) && errno == 0 && handled.calls == 1 && handled.size == 12 * MIB);
    CHECK_FAILS(gt_malloc(13 * MIB), ENOMEM);
    CHECK(handled.calls == 2);

    gt_heap *heap = gt_heap_new();
    gt_heap_set_limit(heap, 1);
    CHECK_FAILS(gt_heap_alloc(heap, 100), ENOMEM);
    gt_set_limit_handler(NULL, NULL);
    CHECK_FAILS(gt_malloc(13 * MIB), ENOMEM);
    CHECK(handled.calls == 2);
}

static void lift_limit(size_t size, void *context) {
    (void)size;
    (void)context;
    gt_set_limit(0);
}

CASE(the_handler_may_raise_the_limit, ANYWHERE) {
    gt_set_limit(MIB);
    gt_set_limit_handler(lift_limit, NULL);
    CHECK(gt_heap_alloc(gt_heap_new(), 2 * MIB));
}

CASE(lowering_the_limit_gives_cached_memory_back, ANYWHERE) {
    free_chain(allocate_chain(8000, KIB));
    CHECK(statistics().resident.now > 2 * MIB);
    gt_set_limit(MIB);
    CHECK(statistics().resident.now <= MIB);
}

static pthread_barrier_t all_started;

static void *fill_and_free(void *size) {
    size_t bytes;
    pthread_barrier_wait(&all_started);
    for (int round = 0; round < 3; round++) free_chain(fill(*(size_t *)size, &bytes));
    return NULL;
}

CASE(threads_share_the_limit, ANYWHERE) {
    size_t sizes[] = {200, 9000, 300 * KIB};
    pthread_t threads[3];
    pthread_barrier_init(&all_started, NULL, 3);
    gt_set_limit(LIMIT);
    for (size_t i = 0; i < 3; i++) threads[i] = start_thread(fill_and_free, &sizes[i]);
    for (size_t i = 0; i < 3; i++) join_thread(threads[i]);
    CHECK(statistics().in_use.peak <= LIMIT);
    CHECK(gt_malloc(LIMIT - 2 * MIB));
}
