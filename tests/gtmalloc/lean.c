/* What gtmalloc promises about memory beyond the probes. Each case runs in a process of its own.
 *
 *   lean CASE
 */
#include "check.h"
#include "gtmalloc.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_BLOCKS = 1 << 20 };

static void *blocks[MOST_BLOCKS];
static size_t resident_at_start;

static size_t resident(void) {
    char text[4096] = {0};
    int fd = open("/proc/self/smaps_rollup", O_RDONLY);
    CHECK(fd >= 0 && read(fd, text, sizeof text - 1) > 0);
    close(fd);
    const char *field = strstr(text, "Anonymous:");
    CHECK(field);
    size_t bytes = strtoul(field + strlen("Anonymous:"), NULL, 10) * KIB;
    return bytes > resident_at_start ? bytes - resident_at_start : 0;
}

static long faults(void) {
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_minflt;
}

static void *filled(size_t size) {
    void *block = malloc(size);
    CHECK(block);
    return memset(block, 1, size);
}

static void shuffle(size_t count, uint64_t *random) {
    for (size_t i = count; i > 1; i--) {
        size_t other = draw(random, i);
        void *block = blocks[i - 1];
        blocks[i - 1] = blocks[other];
        blocks[other] = block;
    }
}

/* Blocks that are freed in any order must not pin their slabs from a thread's stacks. */
static void scattered_frees_go_back(void) {
    uint64_t random = 1;
    const size_t count = 400000;
    for (size_t i = 0; i < count; i++) blocks[i] = filled(1 + draw(&random, KIB));
    shuffle(count, &random);
    for (size_t i = 0; i < count; i++) free(blocks[i]);
    CHECK(resident() < 40 * MIB);
    CHECK(malloc_trim(0) == 1);
    CHECK(resident() < MIB);
    CHECK(malloc_trim(0) == 0);
}

static void a_rebuilt_structure_lies_in_order(void) {
    enum { COUNT = 20000, SIZE = 80 };
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++) blocks[i] = filled(SIZE);
    shuffle(COUNT, &random);
    for (size_t i = 0; i < COUNT; i++) free(blocks[i]);
    size_t leaps = 0;
    for (size_t i = 0; i < COUNT; i++) blocks[i] = filled(SIZE);
    for (size_t i = 1; i < COUNT; i++) leaps += blocks[i] != (char *)blocks[i - 1] + SIZE;
    CHECK(leaps < COUNT / 100);
    CHECK_HEAP();
}

/* One block in `kept` stays, so every slab and region stays in use, with holes. */
static void trim_holes(size_t size, size_t kept) {
    size_t count = 64 * MIB / size, pages_of_each = size / (4 * KIB) + 2;
    for (size_t i = 0; i < count; i++) blocks[i] = filled(size);
    for (size_t i = 0; i < count; i++)
        if (i % kept) free(blocks[i]);
    CHECK(malloc_trim(0) == 1);
    CHECK(resident() < (count / kept + 1) * pages_of_each * 4 * KIB + MIB);
    CHECK_HEAP();
    for (size_t i = 0; i < count; i++)
        if (i % kept) blocks[i] = filled(size);
    CHECK(resident() < 72 * MIB);
    CHECK_HEAP();
    for (size_t i = 0; i < count; i++) {
        CHECK(((char *)blocks[i])[0] == 1 && ((char *)blocks[i])[size - 1] == 1);
        free(blocks[i]);
    }
    CHECK_HEAP();
}

static void trim_gives_back_holes(void) {
    trim_holes(208, 150);
    trim_holes(64, 500);
    trim_holes(1008, 30);
    trim_holes(1500, 24);
}

static void small_holes_are_filled_before_growing(void) {
    for (size_t i = 0; i < MOST_BLOCKS; i++) blocks[i] = filled(64);
    size_t before = resident();
    for (size_t i = 0; i < MOST_BLOCKS; i += 10) free(blocks[i]);
    for (size_t i = 0; i < MOST_BLOCKS; i += 10) blocks[i] = filled(64);
    CHECK(resident() < before + 3 * MIB);
}

static void barely_touched_buffers_stay_cheap(void) {
    for (size_t size = 64 * KIB; size <= 64 * MIB; size *= 4)
        for (int i = 0; i < 100; i++) *(volatile char *)(blocks[i] = malloc(size)) = 1;
    CHECK(resident() < 12 * MIB);
}

/* A copy would touch every page of the new block. */
static void large_blocks_grow_without_a_copy(void) {
    char *block = malloc(4 * MIB);
    for (size_t size = 8 * MIB; size <= 512 * MIB; size *= 2) {
        CHECK(block);
        block[0] = 7;
        blocks[size / MIB] = malloc(MIB);
        block = realloc(block, size);
    }
    CHECK(block && block[0] == 7 && resident() < 3 * MIB);
    free(block);
}

static void a_rebuilt_buffer_is_not_faulted_in_again(void) {
    long before = 0;
    for (int round = 0; round < 30; round++) {
        if (round == 10) before = faults();
        char *block = NULL;
        for (size_t size = KIB; size <= 4 * MIB; size *= 2) {
            block = realloc(block, size);
            CHECK(block);
            memset(block + size / 2, 1, size / 2);
        }
        free(block);
    }
    CHECK(faults() - before < 1000);
}

/* A loop this tight earns the largest medium cache, unless the machine is very slow. */
static void replace_medium_blocks(size_t count, size_t least, uint64_t *random) {
    for (int i = 0; i < 300000; i++) {
        size_t index = draw(random, count), alignment = (size_t)16 << (i % 8 ? 0 : draw(random, 6));
        CHECK(!blocks[index] || *(size_t *)blocks[index] == index);
        free(blocks[index]);
        blocks[index] = aligned_alloc(alignment, least + draw(random, least));
        CHECK(blocks[index] && (uintptr_t)blocks[index] % alignment == 0);
        *(size_t *)blocks[index] = index;
    }
}

static size_t medium_bytes_cached(void) {
    gt_statistics all;
    gt_stats(&all, sizeof all);
    return all.classes[GT_CLASS_COUNT - 2].cached;
}

static void an_earned_cache_keeps_no_stale_sizes(void) {
    uint64_t random = 1;
    for (size_t least = 16 * KIB; least >= KIB; least /= 2) {
        size_t count = 8 * MIB / least;
        replace_medium_blocks(count, least, &random);
        CHECK(medium_bytes_cached() < 2560 * KIB);
        CHECK_HEAP();
    }
}

static void an_earned_cache_goes_with_the_heap(void) {
    uint64_t random = 1;
    const size_t count = 2000;
    replace_medium_blocks(count, 16 * KIB, &random);
    for (size_t i = 0; i < count; i++) free(blocks[i]);
    CHECK(medium_bytes_cached() <= 128 * KIB);
    CHECK_HEAP();
}

enum { THREADS = 8, OWN_BLOCKS = 300 };

static pthread_barrier_t all_running;

static void *churn_own_blocks(void *own) {
    void **slots = own;
    uint64_t random = (uint64_t)(slots - blocks);
    for (int i = 0; i < 20000; i++) {
        if (i % 5000 == 1) pthread_barrier_wait(&all_running);
        void **slot = &slots[draw(&random, OWN_BLOCKS)];
        free(*slot);
        *slot = filled(1 + draw(&random, 48));
    }
    return NULL;
}

static void threads_share_no_cache_line(void) {
    pthread_t threads[THREADS];
    CHECK(pthread_barrier_init(&all_running, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, churn_own_blocks, &blocks[i * OWN_BLOCKS]) == 0);
    for (size_t i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    for (size_t a = 0; a < THREADS * OWN_BLOCKS; a++)
        for (size_t b = 0; b < a / OWN_BLOCKS * OWN_BLOCKS; b++)
            CHECK((uintptr_t)blocks[a] / 64 != (uintptr_t)blocks[b] / 64);
}

int main(int argc, char **argv) {
    static const struct named_case cases[] = {
        {"scattered-frees", scattered_frees_go_back},
        {"rebuilt-in-order", a_rebuilt_structure_lies_in_order},
        {"trim-holes", trim_gives_back_holes},
        {"small-holes", small_holes_are_filled_before_growing},
        {"barely-touched", barely_touched_buffers_stay_cheap},
        {"grow-without-copy", large_blocks_grow_without_a_copy},
        {"rebuilt-buffer", a_rebuilt_buffer_is_not_faulted_in_again},
        {"stale-sizes", an_earned_cache_keeps_no_stale_sizes},
        {"letting-go", an_earned_cache_goes_with_the_heap},
        {"own-cache-lines", threads_share_no_cache_line},
        {0},
    };
    CHECK(argc == 2);
    memset(blocks, 0, sizeof blocks);
    resident_at_start = resident();
    run_named_case(cases, argv[1]);
    return 0;
}
