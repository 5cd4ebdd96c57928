/* Ways in which a fast allocator comes to need more memory than glibc. Figures are in MiB. */
#include "patterns.h"

#include <errno.h>
#include <malloc.h>
#include <semaphore.h>
#include <unistd.h>

static const size_t *job; /* BYTES LEAST MOST */
static sem_t job_done;
static bool waits_until_all_are_empty;

static void *work_then_sleep(void *barrier) {
    for (int round = 0; round < 3; round++) {
        void *list = build_list(job[0], job[1], job[2]);
        if (barrier) pthread_barrier_wait(barrier);
        free_list(list, 0);
        if (barrier && waits_until_all_are_empty) pthread_barrier_wait(barrier);
    }
    sem_post(&job_done);
    for (;;) pause();
    return NULL;
}

static double threads_in_turn(const size_t *arguments) {
    job = arguments + 1;
    sem_init(&job_done, 0, 0);
    for (size_t i = 0; i < arguments[0]; i++) {
        start_thread(work_then_sleep, NULL);
        sem_wait(&job_done);
    }
    return peak_mib();
}

static double threads_asleep(const size_t *arguments) {
    static pthread_barrier_t all_built;
    job = arguments + 1;
    sem_init(&job_done, 0, 0);
    pthread_barrier_init(&all_built, NULL, arguments[0]);
    for (size_t i = 0; i < arguments[0]; i++) start_thread(work_then_sleep, &all_built);
    for (size_t i = 0; i < arguments[0]; i++) sem_wait(&job_done);
    return resident_mib();
}

/* The whole heap empties between rounds, so the pool learns to keep as much as it may. */
static double threads_cycled(const size_t *arguments) {
    waits_until_all_are_empty = true;
    return threads_asleep(arguments);
}

static double threads_trimmed(const size_t *arguments) {
    threads_asleep(arguments);
    malloc_trim(0);
    return resident_mib();
}

/* What is resident beyond the main thread's blocks, once it has built as much as the sleeping
 * threads did. */
static double threads_succeeded(const size_t *arguments) {
    threads_asleep(arguments);
    size_t bytes = arguments[0] * arguments[1];
    build_list(bytes, arguments[2], arguments[3]);
    return resident_mib() - (double)bytes / MIB;
}

static pthread_barrier_t in_step;

/* `job` is LIVE LEAST MOST STEPS. The threads keep in step, so that none is idle for long. */
static void replace_a_few(int index) {
    void *blocks[job[0]];
    uint64_t state = index;
    memset(blocks, 0, sizeof blocks);
    for (size_t step = 0; step < job[3]; step++) {
        void **slot = &blocks[draw(&state, job[0])];
        free(*slot);
        *slot = filled(job[1] + draw(&state, job[2] - job[1] + 1));
        if (step % 300 == 0) pthread_barrier_wait(&in_step);
    }
}

static double threads_busy(const size_t *arguments) {
    job = arguments + 1;
    pthread_barrier_init(&in_step, NULL, arguments[0]);
    in_threads((int)arguments[0], replace_a_few);
    return peak_mib();
}

static int thread_count;

/* `job` is BYTES LEAST MOST KEPT_EVERY. One thread works at a time, as under an interpreter's lock.
 */
static void work_in_turn(int index) {
    for (int turn = 0; turn < 2 * thread_count; turn++) {
        if (turn % thread_count == index) free_list(build_list(job[0], job[1], job[2]), job[3]);
        /* None is idle, so none has its arena passed on. */
        free(touched(job[1]));
        pthread_barrier_wait(&in_step);
    }
}

static double threads_alternating(const size_t *arguments) {
    job = arguments + 1;
    thread_count = (int)arguments[0];
    pthread_barrier_init(&in_step, NULL, arguments[0]);
    in_threads(thread_count, work_in_turn);
    return peak_mib();
}

static double cycles(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++)
        free_list(build_list(arguments[1], arguments[2], arguments[3]), 0);
    return resident_mib();
}

static double drifting_sizes(const size_t *arguments) {
    size_t first = arguments[0], last = arguments[1], phases = arguments[2];
    for (size_t phase = 0; phase < phases; phase++) {
        size_t size = (first * (phases - 1 - phase) + last * phase) / (phases - 1);
        free_list(build_list(arguments[3], size, size), arguments[4]);
    }
    return peak_mib();
}

static double buffers(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++) memset(touched(arguments[1]), 1, arguments[2]);
    return peak_mib();
}

static double buffers_after_full_ones(const size_t *arguments) {
    build_list(24 * MIB, arguments[1], arguments[1]);
    return buffers(arguments);
}

/* Tables of every size, with an entry here and there, beside a heap that is filled. Between them
 * come filled blocks of the same sizes. */
static double tables_beside_heap(const size_t *arguments) {
    build_list(arguments[0], 200, 200);
    for (size_t round = 0; round < arguments[1]; round++) {
        for (size_t size = 200 * KIB; size < 20 * MIB; size += size / 2) {
            char *entries = checked(malloc(size));
            for (size_t at = 0; at < size; at += MIB) entries[at] = 1;
            if (round % 2) free(filled(size));
        }
    }
    return peak_mib();
}

/* After filled blocks of its size, each shard has a barely used table and many other blocks. */
static double shards(const size_t *arguments) {
    for (int i = 0; i < 4; i++) filled(arguments[1]);
    for (size_t shard = 0; shard < arguments[0]; shard++) {
        checked(malloc(arguments[1]))[arguments[1] / 2] = 1;
        for (int i = 0; i < 20; i++) touched(300 * KIB);
    }
    return peak_mib();
}

static double stacks(const size_t *arguments) {
    size_t size = arguments[1], used = arguments[2];
    for (size_t i = 0; i < arguments[0]; i++) memset(checked(malloc(size)) + size - used, 1, used);
    return peak_mib();
}

/* A temporary is freed before each block that stays, and is a little longer. */
static double kept_after_temporaries(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++) {
        free(filled(arguments[1]));
        filled(arguments[2]);
    }
    return peak_mib();
}

static double table(const size_t *arguments) {
    char *entries = checked(malloc(arguments[0]));
    for (size_t at = 0; at < arguments[0]; at += arguments[1]) entries[at] = 1;
    return peak_mib();
}

/* Neither an untouched buffer nor memory that was filled again and again earns huge pages. */
static double table_after_churn(const size_t *arguments) {
    touched(2000 * (size_t)MIB);
    for (int i = 0; i < 30; i++) free(filled(40 * MIB));
    return table(arguments);
}

/* A filled block is freed before each, so that the zeroed one begins on dirty pages. */
static double zeroed(const size_t *arguments) {
    size_t size = arguments[1], dirty = arguments[2];
    for (size_t i = 0; i < arguments[0]; i++) {
        if (dirty) free(filled(dirty));
        char *block = checked(calloc(1, size));
        for (size_t at = 0; at < size && at < dirty; at += PAGE / 2)
            if (block[at]) refuse("calloc left a byte that is not 0");
        block[0] = 1;
    }
    return peak_mib();
}

static double shrunk(const size_t *arguments) {
    for (size_t i = 0; i < arguments[0]; i++) checked(realloc(filled(arguments[1]), arguments[2]));
    return peak_mib();
}

/* Each buffer starts four times as long as what comes to fill it. The oldest is replaced. */
static double shrunk_in_turn(const size_t *arguments) {
    size_t count = arguments[0];
    void **blocks = outside_heap(count * sizeof *blocks);
    uint64_t state = 1;
    for (size_t i = 0; i < 20 * count; i++) {
        size_t size = arguments[1] + draw(&state, arguments[2] - arguments[1]);
        free(blocks[i % count]);
        blocks[i % count] = checked(realloc(memset(touched(4 * size), 1, size), size));
    }
    return peak_mib();
}

/* What stays resident of a buffer that was used a few times. One that holds only zeros looks
 * untouched to an allocator that judges by the contents. */
static double after_scratch(const size_t *arguments) {
    for (int round = 0; round < 3; round++)
        free(memset(touched(arguments[0]), (int)arguments[1], arguments[0]));
    return resident_mib();
}

/* The scratch buffer is reused, and then the program asks for something else and rests. */
static double idle_after_scratch(const size_t *arguments) {
    for (int round = 0; round < 2; round++) free(filled(arguments[0]));
    touched(arguments[1]);
    return resident_mib();
}

/* Large blocks are barely used for a long while, and the last ones are filled. A longer block
 * outlives them all. The figure is the free memory that has not reached the page pool. */
static double filled_after_barely_used(const size_t *arguments) {
    enum { LAST = 30 };
    size_t size = arguments[0];
    void *longer = touched(arguments[1]), *blocks[LAST] = {0};
    uint64_t state = 5;
    for (int i = 0; i < 600 + LAST; i++) {
        free(blocks[i % LAST]);
        blocks[i % LAST] = touched(size - draw(&state, size / 2));
    }
    for (int i = 0; i < LAST; i++) memset(blocks[i], 1, malloc_usable_size(blocks[i]));
    for (int i = 0; i < LAST; i++) free(blocks[i]);
    free(longer);
    struct mallinfo2 info = mallinfo2();
    return (double)(info.fordblks - info.keepcost) / MIB;
}

/* The figure is the resident memory over what was asked for. */
static double aligned(const size_t *arguments) {
    size_t count = arguments[0], size = arguments[1];
    double before = resident_mib();
    for (size_t i = 0; i < count; i++) {
        void *block;
        if ((errno = posix_memalign(&block, arguments[2], size))) fail("posix_memalign");
        memset(block, 1, size);
    }
    return (resident_mib() - before) * MIB / (double)(count * size);
}

static double worker(const size_t *arguments) {
    build_list(arguments[1], arguments[2], arguments[3]);
    return private_mib();
}

static double worker_between_requests(const size_t *arguments) {
    for (int request = 0; request < 4; request++)
        free_list(build_list(arguments[1], arguments[2], arguments[3]), 0);
    return private_mib();
}

static double forked_and_idle(const size_t *arguments) {
    build_list(arguments[0], arguments[2], arguments[3]);
    return in_child(worker_between_requests, arguments);
}

/* What one forked worker adds to its parent. */
static double forked(const size_t *arguments) {
    build_list(arguments[0], arguments[2], arguments[3]);
    return in_child(worker, arguments);
}

/* `arguments` are LIVE_BYTES BATCH_BYTES. Returns the faults of the later batches, for each of
 * their pages. */
static double batches_beside_a_heap(const size_t *arguments) {
    enum { EARLY = 6, LATER = 6 };
    double before = 0;
    build_list(arguments[0], 200, 200);
    for (int batch = 0; batch < EARLY + LATER; batch++) {
        if (batch == EARLY) before = faults_so_far();
        free_list(build_list(arguments[1], 200, 200), 0);
    }
    return (faults_so_far() - before) * PAGE / (double)(LATER * arguments[1]);
}

static double forked_from_a_pool(const size_t *arguments) {
    refuse_huge_pages();
    threads_asleep(arguments);
    return in_child(batches_beside_a_heap, arguments + 4);
}

const struct pattern lean_patterns[] = {
    {"threads-in-turn", "THREADS BYTES LEAST MOST", threads_in_turn},
    {"threads-asleep", "THREADS BYTES LEAST MOST", threads_asleep},
    {"threads-cycled", "THREADS BYTES LEAST MOST", threads_cycled},
    {"threads-trimmed", "THREADS BYTES LEAST MOST", threads_trimmed},
    {"threads-succeeded", "THREADS BYTES LEAST MOST", threads_succeeded},
    {"threads-busy", "THREADS LIVE LEAST MOST STEPS", threads_busy},
    {"threads-alternating", "THREADS BYTES LEAST MOST KEPT_EVERY", threads_alternating},
    {"cycles", "COUNT BYTES LEAST MOST", cycles},
    {"drifting-sizes", "FIRST LAST PHASES BYTES KEPT_EVERY", drifting_sizes},
    {"buffers", "COUNT SIZE USED", buffers},
    {"buffers-after-full-ones", "COUNT SIZE USED", buffers_after_full_ones},
    {"tables-beside-heap", "HEAP_BYTES ROUNDS", tables_beside_heap},
    {"shards", "COUNT TABLE_SIZE", shards},
    {"table-after-churn", "SIZE STRIDE", table_after_churn},
    {"stacks", "COUNT SIZE USED", stacks},
    {"kept-after-temporaries", "COUNT TEMPORARY_SIZE SIZE", kept_after_temporaries},
    {"table", "SIZE STRIDE", table},
    {"zeroed", "COUNT SIZE DIRTY", zeroed},
    {"shrunk-in-turn", "COUNT LEAST MOST", shrunk_in_turn},
    {"shrunk", "COUNT SIZE SHRUNK_SIZE", shrunk},
    {"after-scratch", "SIZE BYTE", after_scratch},
    {"idle-after-scratch", "SIZE NEXT_SIZE", idle_after_scratch},
    {"filled-after-barely-used", "SIZE LONGER", filled_after_barely_used},
    {"aligned", "COUNT SIZE ALIGNMENT", aligned},
    {"forked", "PARENT_BYTES WORKER_BYTES LEAST MOST", forked},
    {"forked-and-idle", "PARENT_BYTES REQUEST_BYTES LEAST MOST", forked_and_idle},
    {"forked-from-a-pool", "THREADS BYTES LEAST MOST LIVE_BYTES BATCH_BYTES", forked_from_a_pool},
    {0},
};
