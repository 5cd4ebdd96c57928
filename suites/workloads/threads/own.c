/* Threads that need not meet: any slowdown from adding one is the allocator's doing. */
#include "threads.h"

enum { OWN_SLOTS = 1024, WRITES_PER_BLOCK = 500, TINY = 8 };

static long rounds_per_thread;

static double time_rounds(double total, void (*work)(int index)) {
    rounds_per_thread = share_of(total);
    double start = now();
    in_threads(thread_count, work);
    return (now() - start) * 1e9 / (double)(rounds_per_thread * thread_count);
}

static void churn(int index) {
    uint64_t state = seed_for(index);
    void *slots[OWN_SLOTS] = {0};
    for (long left = rounds_per_thread; left > 0; left--)
        replace_one(slots, OWN_SLOTS, 8 + draw(&state, 504), &state);
    for (int i = 0; i < OWN_SLOTS; i++) free(slots[i]);
}

double own_blocks(void) {
    return time_rounds(30e6, churn);
}

static void **gifts;

/* The first block that a thread frees lies next to the other threads' first. An allocator that
 * hands it back, or that gives neighbouring blocks to different threads, makes them fight for one
 * cache line. */
static void scribble(int index) {
    free(gifts[index]);
    for (long left = rounds_per_thread; left > 0; left--) {
        char *block = touched(TINY);
        volatile char *byte = block;
        for (int i = 0; i < WRITES_PER_BLOCK; i++) *byte = (char)(*byte + 1);
        free(block);
    }
}

double false_sharing(void) {
    gifts = outside_heap(thread_count * sizeof *gifts);
    for (int i = 0; i < thread_count; i++) gifts[i] = touched(TINY);
    return time_rounds(4e5, scribble);
}
