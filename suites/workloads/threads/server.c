/* A server: each worker replaces random blocks in a table of connections' state, then ends, and
 * a new thread takes the table over. So blocks outlive their threads, and others free them. */
#include "threads.h"

enum { SLOTS = 5000, LEAST = 8, MOST = 1000, REPLACEMENTS_PER_THREAD = 50000 };

struct lane {
    _Alignas(CACHE_LINE) uint64_t state;
    long replacements;
    void *slots[SLOTS];
};

static struct lane *lanes;
static long replacements_per_lane;

static void *serve(void *argument) {
    struct lane *lane = argument;
    uint64_t state = lane->state;
    for (long left = lane->replacements; left > 0; left--)
        replace_one(lane->slots, SLOTS, LEAST + draw(&state, MOST - LEAST), &state);
    lane->state = state;
    return NULL;
}

static void run_lane(int index) {
    struct lane *lane = &lanes[index];
    for (long left = replacements_per_lane; left > 0; left -= lane->replacements) {
        lane->replacements = left < REPLACEMENTS_PER_THREAD ? left : REPLACEMENTS_PER_THREAD;
        pthread_join(start_thread(serve, lane), NULL);
    }
}

double server(void) {
    replacements_per_lane = share_of(16e6);
    lanes = outside_heap(thread_count * sizeof *lanes);
    for (int i = 0; i < thread_count; i++) {
        struct lane *lane = &lanes[i];
        lane->state = seed_for(i);
        for (int slot = 0; slot < SLOTS; slot++)
            lane->slots[slot] = touched(LEAST + draw(&lane->state, MOST - LEAST));
    }
    double start = now();
    in_threads(thread_count, run_lane);
    return (now() - start) * 1e9 / (double)(replacements_per_lane * thread_count);
}
