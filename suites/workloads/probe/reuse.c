/* The probes that time the reuse of memory: by batches, by requests and by scratch buffers. */
#include "probe.h"

#include <malloc.h>
#include <stdatomic.h>

static double batches_of(size_t count, size_t least, size_t most, double blocks) {
    long rounds = scaled(blocks / (double)count, scale);
    void **slots = table(count);
    uint64_t state = 1;
    double start = now();
    for (long round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) slots[i] = touched(least + draw(&state, most - least));
        for (size_t i = 0; i < count; i++) free(slots[i]);
    }
    return (now() - start) * 1e9 / (double)(rounds * count);
}

double batch_small(void) {
    return batches_of(100000, 16, 256, 4e6);
}

double batch_medium(void) {
    return batches_of(1000, KIB, 8 * KIB, 2e6);
}

/* As a bignum library works out a sum of products: each result replaces its operands. */
double temporaries(void) {
    long rounds = scaled(6e6, scale);
    uint64_t state = 1;
    void *sum = touched(8);
    double start = now();
    for (long i = 0; i < rounds; i++) {
        size_t size = 8 + 8 * draw(&state, 4);
        void *factor = touched(size), *product = touched(2 * size);
        free(factor);
        void *new_sum = touched(2 * size + 8);
        free(product);
        free(sum);
        sum = new_sum;
    }
    return (now() - start) * 1e9 / (double)(3 * rounds);
}

static long rounds_in_thread;

static double in_two_threads(double rounds, void (*work)(int index)) {
    rounds_in_thread = scaled(rounds, scale);
    double start = now();
    in_threads(2, work);
    return (now() - start) * 1e9 / (double)rounds_in_thread;
}

static void swap_worker(int index) {
    enum { OWN = 1000, SHARED = 256, SWAP_ONE_IN = 8 };
    static _Atomic(void *) shared[SHARED];
    void *own[OWN] = {0};
    uint64_t state = index + 1;
    for (long left = rounds_in_thread; left > 0; left--) {
        void **slot = &own[draw(&state, OWN)];
        if (draw(&state, SWAP_ONE_IN) == 0)
            *slot = atomic_exchange(&shared[draw(&state, SHARED)], *slot);
        free(*slot);
        *slot = touched(8 + draw(&state, 16000 - 8));
    }
}

double swap_medium(void) {
    return in_two_threads(2e6, swap_worker);
}

static void large_pair_worker(int index) {
    (void)index;
    for (long left = rounds_in_thread; left > 0; left--) free(touched(400 * KIB));
}

double large_pairs(void) {
    return in_two_threads(1e6, large_pair_worker);
}

double huge_scratch(void) {
    long rounds = scaled(1000, scale);
    double start = now();
    for (long i = 0; i < rounds; i++) free(memset(touched(64 * MIB), 1, 256 * KIB));
    return (now() - start) * 1e6 / (double)rounds;
}

double trim_often(void) {
    long rounds = scaled(10000, scale);
    void *blocks[64];
    uint64_t state = 1;
    double start = now();
    for (long round = 0; round < rounds; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++) blocks[i] = filled(16 + draw(&state, KIB));
        for (size_t i = 0; i < COUNT_OF(blocks); i++) free(blocks[i]);
        malloc_trim(0);
    }
    return (now() - start) * 1e6 / (double)rounds;
}

/* Arrays that start at one offset in their pages compete for one set of the processor's cache. */
double columns(void) {
    enum { COLUMNS = 32, ROWS = 100000 };
    long rounds = scaled(40, scale);
    const volatile uint32_t *column[COLUMNS];
    for (int i = 0; i < COLUMNS; i++) column[i] = filled(ROWS * sizeof(uint32_t));
    double start = now();
    for (long round = 0; round < rounds; round++)
        for (int row = 0; row < ROWS; row++)
            for (int i = 0; i < COLUMNS; i++) (void)column[i][row];
    return (now() - start) * 1e9 / (double)(rounds * ROWS);
}
