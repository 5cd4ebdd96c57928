/* For ThreadSanitizer: what stress.c does not do at the same time. Short-lived threads trade blocks
 * while others read statistics, change settings, trim, and make and destroy heaps.
 *
 *   races THREADS         how many come and go in each lane
 *   races --on-purpose    a race in the program, which the sanitizer must report
 */
#include "check.h"
#include "gtmalloc.h"

#include <pthread.h>
#include <stdatomic.h>

enum { LANES = 6, SLOTS = 128 };

static void *_Atomic slots[SLOTS];
static atomic_bool stopping;
static size_t threads_in_a_lane;
static pthread_key_t key;

static pthread_t start(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static void trade(void *random) {
    for (size_t calls = draw(random, 200); calls; calls--) {
        size_t size = 1 + draw(random, (size_t)64 << draw(random, 1 + draw(random, 16)));
        char *block = gt_malloc(size);
        CHECK(block);
        block[0] = block[size - 1] = 1;
        gt_free(atomic_exchange(&slots[draw(random, SLOTS)], block));
    }
}

static void *trade_before_and_after_ending(void *random) {
    trade(random);
    pthread_setspecific(key, random);
    return NULL;
}

static void *run_lane(void *random) {
    for (size_t i = 0; i < threads_in_a_lane; i++)
        pthread_join(start(trade_before_and_after_ending, random), NULL);
    return NULL;
}

static void *use_heap(void *heap) {
    for (size_t size = 1; size < MIB; size += size / 2 + 1) {
        gt_free(gt_realloc(gt_heap_alloc(heap, size), 2 * size));
        CHECK(gt_heap_alloc(heap, size) && gt_heap_used(heap) >= size);
    }
    return NULL;
}

static void *meddle(void *unused) {
    for (int round = 0; !stopping; round++) {
        gt_statistics statistics;
        gt_stats(&statistics, sizeof statistics);
        gt_set_huge_pages(round % 2);
        gt_set_background(round % 8 == 0);
        gt_set_limit(round % 2 * (4096 * MIB));
        if (round == 10) gt_profile_start(256 * KIB);
        if (round % 4 == 0) gt_trim();
        gt_heap *heap = gt_heap_new();
        pthread_t other = start(use_heap, heap);
        use_heap(heap);
        pthread_join(other, NULL);
        gt_heap_destroy(heap);
        CHECK_HEAP();
    }
    return unused;
}

static void *write_to(void *block) {
    *(volatile char *)block = 1;
    /* Relaxed, so that it tells the other thread to go on and orders nothing. */
    atomic_store_explicit(&stopping, true, memory_order_relaxed);
    return NULL;
}

/* Only the allocator's own write to the freed block makes this a race. */
static void race_on_purpose(void) {
    void *block = gt_malloc(16);
    pthread_t writer = start(write_to, block);
    while (!atomic_load_explicit(&stopping, memory_order_relaxed)) sched_yield();
    gt_free(block);
    pthread_join(writer, NULL);
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (strcmp(argv[1], "--on-purpose") == 0) {
        race_on_purpose();
        return 0;
    }
    threads_in_a_lane = strtoul(argv[1], NULL, 10);
    CHECK(pthread_key_create(&key, trade) == 0);
    uint64_t seeds[LANES];
    pthread_t lanes[LANES], meddler = start(meddle, NULL);
    for (size_t i = 0; i < LANES; i++) {
        seeds[i] = i;
        lanes[i] = start(run_lane, &seeds[i]);
    }
    for (size_t i = 0; i < LANES; i++) pthread_join(lanes[i], NULL);
    stopping = true;
    pthread_join(meddler, NULL);
    CHECK_HEAP();
    return 0;
}
