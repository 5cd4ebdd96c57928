/* Threads allocate, resize, swap and free blocks at random, checking every block's contents and
 * running the heap walker as they go. It uses the gt_ names, so it also runs under a sanitizer.
 *
 *   stress [SEED [OPERATIONS]]
 */
#include "check.h"
#include "gtmalloc.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

enum { THREADS = 4, GENERATIONS = 4, SLOTS = 1500, SHARED_SLOTS = 256 };

/* The start of each block says what the rest must hold. Blocks are at least this long. */
struct block {
    uint32_t size;
    uint8_t fill;
};

struct worker {
    pthread_t thread;
    uint64_t random;
    struct block *slots[SLOTS];
};

static struct block *_Atomic shared[SHARED_SLOTS];
static gt_heap *heap;
static size_t operations = 40000;

/* Every byte of a small or medium block; of a large one, both ends and a byte in each page. */
static size_t next_offset(size_t offset, size_t size) {
    const size_t end = 64 * KIB, stride = 4093;
    return offset >= end && offset + end < size ? offset + stride : offset + 1;
}

static bool holds(const void *block, size_t from, size_t to, size_t size, uint8_t value) {
    const uint8_t *bytes = block;
    if (size <= 128 * KIB)
        return from >= to ||
               (bytes[from] == value && !memcmp(bytes + from, bytes + from + 1, to - from - 1));
    for (size_t offset = from; offset < to; offset = next_offset(offset, size))
        if (bytes[offset] != value) return false;
    return true;
}

static struct block *fill(struct block *block, size_t asked, uint64_t *random) {
    CHECK(block && (uintptr_t)block % 16 == 0);
    size_t size = gt_usable_size(block);
    CHECK(size >= asked);
    uint8_t value = (uint8_t)(1 + draw(random, 255));
    if (size <= 128 * KIB)
        memset(block, value, size);
    else
        for (size_t offset = sizeof *block; offset < size; offset = next_offset(offset, size))
            ((uint8_t *)block)[offset] = value;
    *block = (struct block){(uint32_t)size, value};
    return block;
}

static void release(struct block *block) {
    if (!block) return;
    CHECK(gt_usable_size(block) == block->size);
    CHECK(holds(block, sizeof *block, block->size, block->size, block->fill));
    gt_free(block);
}

static size_t draw_size(uint64_t *random) {
    static const size_t up_to[] = {64, KIB, 8 * KIB, 140 * KIB, 3 * MIB, 40 * MIB};
    static const size_t in_100000[] = {40000, 80000, 95000, 99700, 99990, 100000};
    size_t pick = draw(random, 100000), range = 0;
    while (pick >= in_100000[range]) range++;
    return sizeof(struct block) + draw(random, up_to[range]);
}

static struct block *allocate(uint64_t *random) {
    size_t size = draw_size(random), alignment = (size_t)1 << draw(random, 12 + draw(random, 12));
    void *block;
    switch (draw(random, 10)) {
    case 0:
        block = gt_calloc(1, size);
        CHECK(block && holds(block, 0, size, size, 0));
        break;
    case 1:
        block = draw(random, 4) ? gt_aligned_alloc(alignment, size)
                                : gt_heap_aligned_alloc(heap, alignment, size);
        CHECK((uintptr_t)block % alignment == 0);
        break;
    case 2:
        block = gt_heap_alloc(heap, size);
        break;
    default:
        block = gt_malloc(size);
    }
    return fill(block, size, random);
}

static struct block *resize(struct block *block, uint64_t *random) {
    struct block before = *block;
    size_t size = draw(random, 2) ? draw_size(random) : before.size + draw(random, before.size / 4);
    block = gt_realloc(block, size);
    CHECK(block && block->size == before.size);
    CHECK(holds(block, sizeof *block, size < before.size ? size : before.size, before.size,
                before.fill));
    return fill(block, size, random);
}

static void *work(void *argument) {
    struct worker *worker = argument;
    uint64_t *random = &worker->random;
    for (size_t i = 1; i <= operations / GENERATIONS; i++) {
        struct block **slot = &worker->slots[draw(random, SLOTS)];
        size_t action = draw(random, 10);
        if (action < 2) {
            *slot = atomic_exchange(&shared[draw(random, SHARED_SLOTS)], *slot);
        } else if (action < 4 && *slot) {
            *slot = resize(*slot, random);
        } else {
            release(*slot);
            *slot = action < 9 ? allocate(random) : NULL;
        }
        if (i % 1000 == 0) CHECK_HEAP();
        if (draw(random, 5000) == 0) gt_trim();
    }
    return NULL;
}

static size_t bytes_in_use(void) {
    gt_statistics statistics;
    gt_stats(&statistics, sizeof statistics);
    return statistics.in_use.now;
}

int main(int argc, char **argv) {
    static struct worker workers[THREADS];
    uint64_t seed = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
    if (argc > 2) operations = strtoull(argv[2], NULL, 10);
    heap = gt_heap_new();
    CHECK(heap);
    size_t at_start = bytes_in_use();
    for (int i = 0; i < THREADS; i++) workers[i].random = seed * THREADS + (uint64_t)i;
    /* Each generation frees what threads that have ended allocated. */
    for (int generation = 0; generation < GENERATIONS; generation++) {
        for (int i = 0; i < THREADS; i++)
            CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
        for (int i = 0; i < THREADS; i++) CHECK(pthread_join(workers[i].thread, NULL) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        for (int slot = 0; slot < SLOTS; slot++) release(workers[i].slots[slot]);
    for (int slot = 0; slot < SHARED_SLOTS; slot++) release(shared[slot]);
    CHECK_HEAP();
    CHECK(gt_heap_used(heap) == 0);
    /* libc keeps a few blocks of its own for the threads' stacks. */
    CHECK(bytes_in_use() <= at_start + 4 * KIB);
    return 0;
}
