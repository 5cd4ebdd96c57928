/* The probes that measure time. */
#include "probe.h"

#include <unistd.h>

double pair(void) {
    long rounds = scaled(20e6, scale);
    double start = now();
    for (long i = 0; i < rounds; i++) {
        char *volatile block = malloc(64);
        block[0] = 1;
        free(block);
    }
    return (now() - start) * 1e9 / (double)rounds;
}

static double churn_between(size_t least, size_t most, size_t live, long rounds) {
    void **slots = table(live);
    uint64_t state = 1;
    double start = now();
    for (long i = 0; i < rounds; i++) {
        void **slot = &slots[draw(&state, live)];
        free(*slot);
        *slot = touched(least + draw(&state, most - least));
    }
    return (now() - start) * 1e9 / (double)rounds;
}

double churn_small(void) {
    return churn_between(8, 512, 4096, scaled(10e6, scale));
}

double churn_medium(void) {
    return churn_between(KIB, 64 * KIB, 1024, scaled(2e6, scale));
}

double churn_large(void) {
    long rounds = scaled(300, scale);
    void *slots[8] = {0};
    uint64_t state = 1;
    double start = now();
    for (long i = 0; i < rounds; i++) {
        void **slot = &slots[draw(&state, COUNT_OF(slots))];
        free(*slot);
        *slot = filled(MIB + draw(&state, 15 * MIB));
    }
    return (now() - start) * 1e6 / (double)rounds;
}

double first_touch(void) {
    long blocks = scaled(4e6, scale);
    double start = now();
    for (long i = 0; i < blocks; i++) filled(64);
    return (now() - start) * 1e9 / (double)blocks;
}

enum { RELAY_BATCH = 8192 };
static long relay_batches;
static void **relay_tables[2];
static pthread_barrier_t relay_barrier;

/* While the producer fills one table the consumer empties the other; then they swap. */
static void relay_worker(int is_consumer) {
    for (long round = 0; round <= relay_batches; round++) {
        void **slots = relay_tables[(round + is_consumer) % 2];
        if (is_consumer)
            for (int i = 0; i < RELAY_BATCH; i++) free(slots[i]);
        else
            for (int i = 0; i < RELAY_BATCH; i++) slots[i] = touched(32 + i % 8 * 32);
        pthread_barrier_wait(&relay_barrier);
    }
}

double relay(void) {
    relay_batches = scaled(600, scale);
    for (int i = 0; i < 2; i++) relay_tables[i] = table(RELAY_BATCH);
    pthread_barrier_init(&relay_barrier, NULL, 2);
    double start = now();
    in_threads(2, relay_worker);
    return (now() - start) * 1e9 / (double)(relay_batches * RELAY_BATCH);
}

enum { SHORT_THREAD_BLOCKS = 100 };
static void **short_thread_table;

static void short_worker(int index) {
    void **slots = short_thread_table + index * SHORT_THREAD_BLOCKS;
    for (int i = 0; i < SHORT_THREAD_BLOCKS; i++) {
        free(slots[i]);
        slots[i] = filled(16 + i * 8);
    }
}

double short_threads(void) {
    long rounds = scaled(2500, scale);
    short_thread_table = table(2 * SHORT_THREAD_BLOCKS);
    double start = now();
    for (long i = 0; i < rounds; i++) in_threads(2, short_worker);
    return (now() - start) * 1e6 / (double)(2 * rounds);
}

double grow(void) {
    size_t most = (size_t)scaled(256.0 * MIB, scale);
    char *block = NULL;
    double start = now();
    for (size_t size = 4 * KIB; size <= most; size += 4 * KIB) {
        char *grown = realloc(block, size);
        if (!grown) fail("realloc");
        block = grown;
        block[size - 1] = 1;
    }
    return (now() - start) * 1e3;
}

double fork_big(void) {
    enum { FORKS = 50 };
    for (long left = scaled(2e6, scale); left > 0; left--) filled(128);
    double start = now();
    for (int i = 0; i < FORKS; i++) {
        pid_t child = fork();
        if (child == 0) _exit(!filled(100));
        reap(child);
    }
    return (now() - start) * 1e6 / FORKS;
}

static pid_t start_nothing(void) {
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): posix_spawn would add its own cost
    pid_t child = vfork();
    if (child != 0) return child;
    execl("/proc/self/exe", "probe", "nothing", (char *)NULL);
    _exit(127);
}

double start_up(void) {
    long rounds = scaled(300, scale);
    double start = now();
    for (long i = 0; i < rounds; i++) reap(start_nothing());
    return (now() - start) * 1e6 / (double)rounds;
}
