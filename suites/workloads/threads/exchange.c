/* Mixed lifetimes: each thread works on short-lived blocks, keeps a few until it ends, and swaps
 * others through a table that all share. All threads are restarted several times, and the shared
 * table carries blocks from one generation to the next. */
#include "threads.h"

#include <stdatomic.h>

enum { GENERATIONS = 10, WORKING = 512, SHARED = 2048 };
enum { KEEP_ONE_IN = 64, SWAP_ONE_IN = 8, LARGE_ONE_IN = 512 };

static _Atomic(void *) shared[SHARED];
static long steps_per_thread;
static int generation;

struct kept {
    struct kept *next;
};

static void *new_block(uint64_t *state) {
    if (draw(state, LARGE_ONE_IN) == 0) return filled(draw_size(state, KIB, 6));
    return touched(draw_size(state, 16, 6));
}

static void work(int index) {
    uint64_t state = seed_for((long)generation * thread_count + index);
    void *working[WORKING] = {0};
    struct kept *kept = NULL;

    for (long left = steps_per_thread; left > 0; left--) {
        void **slot = &working[draw(&state, WORKING)];
        if (*slot && draw(&state, KEEP_ONE_IN) == 0) {
            struct kept *block = *slot;
            block->next = kept;
            kept = block;
        } else if (draw(&state, SWAP_ONE_IN) == 0) {
            free(atomic_exchange(&shared[draw(&state, SHARED)], *slot));
        } else {
            free(*slot);
        }
        *slot = new_block(&state);
    }

    for (int i = 0; i < WORKING; i++) free(working[i]);
    for (struct kept *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
}

double exchange(void) {
    steps_per_thread = share_of(10e6 / GENERATIONS);
    double start = now();
    for (generation = 0; generation < GENERATIONS; generation++) in_threads(thread_count, work);
    return (now() - start) * 1e9 / (double)(steps_per_thread * thread_count * GENERATIONS);
}
