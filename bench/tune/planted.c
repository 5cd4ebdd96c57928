// Programs whose best setting is known. Usage: tune-planted NAME [SCALE]
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, MIB = 1024 * KIB, PAGE = 4 * KIB };

static uint64_t next(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return *state >> 33;
}

static uint64_t compute(uint64_t steps) {
    uint64_t state = 1, sum = 0;
    while (steps--) sum += next(&state) % 1000;
    return sum;
}

static char *touched(size_t size) {
    char *block = malloc(size);
    if (!block) abort();
    for (size_t at = 0; at < size; at += PAGE) block[at] = 1;
    return block;
}

// It never calls malloc, so nothing can help.
static uint64_t arithmetic(size_t scale) {
    return compute(scale * 1000000);
}

// Its scratch space goes back to the kernel after each use, and faults in again. glibc's two
// thresholds keep it.
static uint64_t scratch(size_t scale) {
    uint64_t sum = 0;
    for (size_t pass = 0; pass < scale; pass++) {
        char *blocks[12];
        for (size_t i = 0; i < 12; i++) blocks[i] = touched(512 * (size_t)KIB);
        for (size_t i = 0; i < 12; i++) free(blocks[i]);
        sum += compute(2100000);
    }
    return sum;
}

// It faults in one large table, and reads it at random. Huge pages help.
static uint64_t table(size_t scale) {
    const size_t size = 8 * (size_t)MIB;
    char *block = touched(size);
    uint64_t state = 1, sum = 0;
    for (size_t i = 0; i < scale * 1000; i++) sum += (uint64_t)block[next(&state) % size & -PAGE];
    free(block);
    return sum + arithmetic(scale);
}

enum { WORKERS = 6, BLOCKS = 2000 };
static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_done;

static void *work_once(void *unused) {
    char *blocks[BLOCKS];
    pthread_mutex_lock(&one_at_a_time);
    for (size_t i = 0; i < BLOCKS; i++) blocks[i] = touched(2000);
    for (size_t i = 0; i < BLOCKS - 1; i++) free(blocks[i]);
    pthread_mutex_unlock(&one_at_a_time);
    pthread_barrier_wait(&all_done);
    free(blocks[BLOCKS - 1]);
    return unused;
}

// Threads work in turn, and each leaves its arena full of free memory. One arena is far smaller.
static uint64_t workers(size_t scale) {
    pthread_t threads[WORKERS];
    pthread_barrier_init(&all_done, NULL, WORKERS);
    for (size_t i = 0; i < WORKERS; i++)
        if (pthread_create(&threads[i], NULL, work_once, NULL) != 0) abort();
    for (size_t i = 0; i < WORKERS; i++) pthread_join(threads[i], NULL);
    return arithmetic(scale);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        uint64_t (*run)(size_t scale);
    } programs[] = {
        {"arithmetic", arithmetic}, {"scratch", scratch}, {"table", table}, {"workers", workers}};
    size_t scale = argc > 2 ? strtoul(argv[2], NULL, 10) : 10;
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(argv[1], programs[i].name) == 0)
            return printf("%llu\n", (unsigned long long)programs[i].run(scale)) < 0;
    fputs("usage: tune-planted arithmetic|scratch|table|workers [SCALE]\n", stderr);
    return 2;
}
