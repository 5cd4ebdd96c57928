/* The probes that measure whether freed memory is reused or given back. */
#include "probe.h"

#include <unistd.h>

enum { FILL_MIB = 256, IDLE_SECONDS = 3 };

static size_t blocks_to_fill(size_t size) {
    return (size_t)((double)FILL_MIB * MIB * scale / (double)size);
}

/* Fills FILL_MIB with blocks of one size, then frees all but one in `keep` (0: all). */
static void fill_and_free(size_t size, size_t keep, void **slots) {
    size_t count = blocks_to_fill(size);
    for (size_t i = 0; i < count; i++) slots[i] = filled(size);
    for (size_t i = 0; i < count; i++)
        if (!keep || i % keep) free(slots[i]);
}

double phases(void) {
    const size_t sizes[] = {64, 1024, 32 * KIB, 4 * MIB, 256};
    void **slots = table(blocks_to_fill(64) + 1);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) fill_and_free(sizes[i], 0, slots);
    return (status_mib("VmHWM:") - resident_at_start) / (FILL_MIB * scale);
}

/* A block is kept on either side of the freed ones, as in a program that goes on running. */
static double left_after(size_t size, size_t keep, int cycles) {
    void **slots = table(blocks_to_fill(size) + 1);
    filled(size);
    while (cycles--) fill_and_free(size, keep, slots);
    filled(size);
    sleep(IDLE_SECONDS);
    return resident();
}

double idle(void) {
    return left_after(100, 0, 1);
}

double idle_again(void) {
    return left_after(100, 0, 3);
}

double idle_sparse(void) {
    return left_after(200, 1000, 1);
}

static pthread_barrier_t barrier;
static void **worker_tables[2];
static double resident_when_idle;

static void idle_worker(int index) {
    fill_and_free(100, 0, worker_tables[index]);
    pthread_barrier_wait(&barrier);
    sleep(IDLE_SECONDS);
    if (index == 0) resident_when_idle = resident();
    pthread_barrier_wait(&barrier);
}

double idle_threads(void) {
    for (int i = 0; i < 2; i++) worker_tables[i] = table(blocks_to_fill(100) + 1);
    pthread_barrier_init(&barrier, NULL, 2);
    in_threads(2, idle_worker);
    return resident_when_idle;
}
