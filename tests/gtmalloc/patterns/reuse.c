/* Causes of slowness that can be counted, where a time would depend on the machine. */
#include "patterns.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* Page faults in each round, once the allocator has had time to learn. */
static double faults_per_round(void (*round)(const size_t *), const size_t *arguments) {
    enum { WARM_UP = 30, ROUNDS = 200 };
    struct rusage before, after;
    for (int i = 0; i < WARM_UP; i++) round(arguments);
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < ROUNDS; i++) round(arguments);
    getrusage(RUSAGE_SELF, &after);
    return (double)(after.ru_minflt - before.ru_minflt) / ROUNDS;
}

static void use_scratch(const size_t *arguments) {
    free(memset(touched(arguments[0]), 1, arguments[1]));
}

static double scratch(const size_t *arguments) {
    return faults_per_round(use_scratch, arguments);
}

/* The page faults, from the start, of 20 zeroed tables that are barely used. */
static double zeroed_scratch(const size_t *arguments) {
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    for (int i = 0; i < 20; i++) {
        char *table = calloc(1, arguments[0]);
        if (!table) fail("calloc");
        table[arguments[0] / 3] = 1;
        free(table);
    }
    getrusage(RUSAGE_SELF, &after);
    return (double)(after.ru_minflt - before.ru_minflt);
}

static void serve_and_trim(const size_t *arguments) {
    free_list(build_list(arguments[0], arguments[1], arguments[2]), 0);
    malloc_trim(0);
}

static double trim_faults(const size_t *arguments) {
    return faults_per_round(serve_and_trim, arguments);
}

/* The KiB that a program which trims after every request is left with. */
static double trim_leaves(const size_t *arguments) {
    free(filled(1));
    double before = resident_mib();
    trim_faults(arguments);
    return (resident_mib() - before) * KIB;
}

/* The most arrays that start on one cache line of their pages, and so compete for one set. */
static double same_line(const size_t *arguments) {
    int on_line[PAGE / CACHE_LINE] = {0}, most = 0;
    for (size_t i = 0; i < arguments[0]; i++) {
        int *count = &on_line[(uintptr_t)touched(arguments[1]) % PAGE / CACHE_LINE];
        if (++*count > most) most = *count;
    }
    return most;
}

enum { HANDOVERS = 400 };

static size_t buffer_size, worker_count;
static pthread_barrier_t in_step;
static void *handed[HANDOVERS];

/* Thread 0 frees what the others allocate in turn. */
static void hand_over(int index) {
    for (int i = 0; i < 100; i++) free(touched(1));
    for (size_t turn = 0; turn < HANDOVERS; turn++) {
        if (turn % worker_count + 1 == (size_t)index) handed[turn] = filled(buffer_size);
        pthread_barrier_wait(&in_step);
        if (index == 0) free(handed[turn]);
        pthread_barrier_wait(&in_step);
    }
}

/* How many different buffers a pool of workers goes through, once it has settled. */
static double buffers_handed_over(const size_t *arguments) {
    worker_count = arguments[0];
    buffer_size = arguments[1];
    pthread_barrier_init(&in_step, NULL, worker_count + 1);
    in_threads((int)worker_count + 1, hand_over);
    int different = 0;
    for (size_t turn = HANDOVERS / 2; turn < HANDOVERS; turn++) {
        size_t first = HANDOVERS / 2;
        while (handed[first] != handed[turn]) first++;
        different += first == turn;
    }
    return different;
}

/* How many of a batch of small blocks the cache has not learned to keep, after a scratch buffer. */
static double batch_after_scratch(const size_t *arguments) {
    enum { BATCH = 60, SIZE = 200 };
    void *blocks[BATCH];
    for (int i = 0; i < 4; i++) free(touched(arguments[0]));
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < BATCH; i++) blocks[i] = touched(SIZE);
        for (int i = 0; i < BATCH; i++) free(blocks[i]);
    }
    return BATCH - (double)mallinfo2().fsmblks / SIZE;
}

/* So that a fault is one small page, whatever the system's setting. */
static void refuse_huge_pages(void) {
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)) fail("prctl");
}

/* The share of the pages written that had to be faulted in, once every block has been made. */
static double replaced(const size_t *arguments) {
    size_t count = arguments[0], least = arguments[1], most = arguments[2], written = 0;
    void *blocks[count];
    uint64_t state = 3;
    struct rusage before = {0}, after;
    refuse_huge_pages();
    for (size_t step = 0; step < count + arguments[4]; step++) {
        if (step == count) getrusage(RUSAGE_SELF, &before);
        size_t slot = step < count ? step : draw(&state, count);
        size_t size = least + draw(&state, most - least + 1), used = size / 100 * arguments[3];
        if (step >= count) {
            free(blocks[slot]);
            written += used;
        }
        blocks[slot] = memset(touched(size), 1, used);
    }
    getrusage(RUSAGE_SELF, &after);
    return (double)(after.ru_minflt - before.ru_minflt) * PAGE / (double)written;
}

/* In KiB. */
static double most_released_by_one_malloc(size_t calls) {
    double most = 0, before = resident_mib();
    while (calls--) {
        filled(KIB);
        double after = resident_mib();
        if (before - after > most) most = before - after;
        before = after;
    }
    return most * KIB;
}

/* A heap grows beside many gaps that are too short. */
static double released_at_once(const size_t *arguments) {
    refuse_huge_pages();
    free_list(build_list(arguments[0], arguments[1], arguments[1]), 2);
    return most_released_by_one_malloc(arguments[0] / 4 / KIB);
}

/* Blocks are freed in no order, so that each of the last is all that keeps its slab. */
static void tear_down_at_random(size_t count, size_t most) {
    void **blocks = outside_heap(count * sizeof *blocks);
    uint64_t state = 1;
    refuse_huge_pages();
    for (size_t i = 0; i < count; i++) blocks[i] = filled(1 + draw(&state, most));
    while (count) {
        void **doomed = &blocks[draw(&state, count)];
        free(*doomed);
        *doomed = blocks[--count];
    }
}

static double released_after_teardown(const size_t *arguments) {
    tear_down_at_random(arguments[0], arguments[1]);
    return most_released_by_one_malloc(200);
}

static double left_after_teardown(const size_t *arguments) {
    double before = resident_mib();
    tear_down_at_random(arguments[0], arguments[1]);
    return resident_mib() - before;
}

/* Leaves slabs that are mostly free, yet have no free page. */
static void thin_out(void *list) {
    free_list(list, 4);
}

/* The MiB of such slabs that are read again as the heap goes on growing. */
static double survivors_visited(const size_t *arguments) {
    refuse_huge_pages();
    thin_out(build_list(arguments[0], arguments[1], arguments[1]));
    build_list(arguments[0], 2000, 2000);
    int marks = open("/proc/self/clear_refs", O_WRONLY);
    if (write(marks, "1", 1) != 1) fail("clear_refs");
    close(marks);
    double before = resident_mib();
    build_list(arguments[0], 2000, 2000);
    return field_mib("/proc/self/smaps_rollup", "Referenced:") - (resident_mib() - before);
}

/* The MiB that a heap grows by, when another class has free pages to make up for it. */
static double growth_beside_survivors(const size_t *arguments) {
    void *barren = build_list(arguments[0], 32, 32), *sparse = build_list(arguments[1], 512, 512);
    thin_out(barren);
    free_list(sparse, 64);
    double before = resident_mib();
    build_list(arguments[1], 200 * KIB, 200 * KIB);
    return resident_mib() - before;
}

const struct pattern reuse_patterns[] = {
    {"scratch", "SIZE USED", scratch},
    {"zeroed-scratch", "SIZE", zeroed_scratch},
    {"trim-faults", "BYTES LEAST MOST", trim_faults},
    {"trim-leaves", "BYTES LEAST MOST", trim_leaves},
    {"same-line", "COUNT SIZE", same_line},
    {"buffers-handed-over", "WORKERS SIZE", buffers_handed_over},
    {"batch-after-scratch", "SIZE", batch_after_scratch},
    {"replaced", "COUNT LEAST MOST PERCENT_USED STEPS", replaced},
    {"released-at-once", "BYTES GAP", released_at_once},
    {"released-after-teardown", "COUNT MOST", released_after_teardown},
    {"survivors-visited", "BYTES SIZE", survivors_visited},
    {"growth-beside-survivors", "BARREN_BYTES SPARSE_BYTES", growth_beside_survivors},
    {"left-after-teardown", "COUNT MOST", left_after_teardown},
    {0},
};
