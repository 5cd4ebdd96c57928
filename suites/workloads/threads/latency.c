/* Times every single call, while the heap grows, churns and empties, several times over. Each
 * time includes one reading of the clock, and whatever interrupted the call. */
#include "threads.h"

#include <time.h>

enum { CYCLES = 4, LARGE_ONE_IN = 2000 };

struct times {
    _Alignas(CACHE_LINE) uint32_t *next; /* nanoseconds; this thread's part of the whole array */
};

static struct lane {
    struct times mallocs, frees;
    void **slots;
} * lanes;

static long slots_per_thread;

static int64_t nanoseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void record(struct times *times, int64_t start) {
    int64_t elapsed = nanoseconds() - start;
    *times->next++ = elapsed > UINT32_MAX ? UINT32_MAX : (uint32_t)elapsed;
}

static void timed_malloc(struct lane *lane, long slot, uint64_t *state) {
    size_t size =
        draw(state, LARGE_ONE_IN) ? draw_size(state, 16, 7) : draw_size(state, 2 * KIB, 9);
    int64_t start = nanoseconds();
    void *block = malloc(size);
    record(&lane->mallocs, start);
    if (!block) fail("malloc");
    lane->slots[slot] = memset(block, 1, size);
}

static void timed_free(struct lane *lane, long slot) {
    void *block = lane->slots[slot];
    int64_t start = nanoseconds();
    free(block);
    record(&lane->frees, start);
}

/* Makes 2 * slots_per_thread calls of each kind in every cycle. */
static void work(int index) {
    struct lane *lane = &lanes[index];
    uint64_t state = seed_for(index);
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        for (long slot = 0; slot < slots_per_thread; slot++) timed_malloc(lane, slot, &state);
        for (long left = slots_per_thread; left > 0; left--) {
            long slot = (long)draw(&state, slots_per_thread);
            timed_free(lane, slot);
            timed_malloc(lane, slot, &state);
        }
        for (long slot = 0; slot < slots_per_thread; slot++) timed_free(lane, slot);
    }
}

/* The least time that `rank` of the `count` times do not exceed, found by bisection on its bits:
 * sorting would take longer than the workload. */
static double time_at_rank(const uint32_t *times, size_t count, size_t rank) {
    uint32_t time = 0;
    for (uint32_t bit = UINT32_C(1) << 31; bit; bit >>= 1) {
        size_t below = 0;
        for (size_t i = 0; i < count; i++) below += times[i] < (time | bit);
        if (below < rank) time |= bit;
    }
    return time;
}

void latency(void) {
    slots_per_thread = share_of(1e5);
    size_t each = 2 * CYCLES * slots_per_thread, count = each * thread_count;
    uint32_t *mallocs = outside_heap(count * sizeof *mallocs);
    uint32_t *frees = outside_heap(count * sizeof *frees);
    lanes = outside_heap(thread_count * sizeof *lanes);
    for (int i = 0; i < thread_count; i++)
        lanes[i] = (struct lane){.mallocs = {mallocs + i * each},
                                 .frees = {frees + i * each},
                                 .slots = outside_heap(slots_per_thread * sizeof(void *))};

    in_threads(thread_count, work);

    size_t rank = count - count / 10000;
    print_figure("malloc-p99.99", time_at_rank(mallocs, count, rank), "ns");
    print_figure("malloc-longest", time_at_rank(mallocs, count, count), "ns");
    print_figure("free-p99.99", time_at_rank(frees, count, rank), "ns");
    print_figure("free-longest", time_at_rank(frees, count, count), "ns");
}
