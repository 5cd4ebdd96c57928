/* Causes of slowness that can be counted, where a time would depend on the machine. */
#include "patterns.h"

#include <malloc.h>

/* Page faults in each round, once the allocator has had time to learn. */
static double faults_per_round(void (*round)(const size_t *), const size_t *arguments) {
    enum { WARM_UP = 30, ROUNDS = 200 };
    for (int i = 0; i < WARM_UP; i++) round(arguments);
    double before = faults_so_far();
    for (int i = 0; i < ROUNDS; i++) round(arguments);
    return (faults_so_far() - before) / ROUNDS;
}

static void use_scratch(const size_t *arguments) {
    free(memset(touched(arguments[0]), 1, arguments[1]));
}

static double scratch(const size_t *arguments) {
    return faults_per_round(use_scratch, arguments);
}

/* The page faults, from the start, of 20 zeroed tables that are barely used. */
static double zeroed_scratch(const size_t *arguments) {
    double before = faults_so_far();
    for (int i = 0; i < 20; i++) {
        char *table = calloc(1, arguments[0]);
        if (!table) fail("calloc");
        table[arguments[0] / 3] = 1;
        free(table);
    }
    return faults_so_far() - before;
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

static int count_different(void *const *blocks, size_t count) {
    int different = 0;
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (blocks[first] != blocks[i]) first++;
        different += first == i;
    }
    return different;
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
    return count_different(handed + HANDOVERS / 2, HANDOVERS / 2);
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

/* How many different blocks serve as temporary buffers of any size, once that has settled. Those
 * that miss the cache are cut anew, and so start anywhere. */
static double temporaries_used(const size_t *arguments) {
    enum { WARM_UP = 200000, ROUNDS = 2000 };
    void *used[ROUNDS];
    uint64_t state = 1;
    for (int round = 0; round < WARM_UP + ROUNDS; round++) {
        void *first = touched(arguments[0] + draw(&state, arguments[1] - arguments[0]));
        void *second = touched(arguments[0] + draw(&state, arguments[1] - arguments[0]));
        used[round % ROUNDS] = second;
        free(first);
        free(second);
    }
    return count_different(used, ROUNDS);
}

/* A few buffers, as for direct I/O, are freed and allocated again. Returns how many were not
 * served newest first, and so had left the thread's cache. */
static double aligned_from_cache(const size_t *arguments) {
    size_t count = arguments[0], misses = 0;
    void **blocks = outside_heap(count * sizeof *blocks);
    for (size_t i = 0; i < count; i++)
        blocks[i] = checked(aligned_alloc(arguments[2], arguments[1]));
    for (size_t i = 0; i < count; i++) free(blocks[i]);
    for (size_t i = count; i--;) misses += aligned_alloc(arguments[2], arguments[1]) != blocks[i];
    return (double)misses;
}

/* Returns the bytes that still count as in use after aligned buffers have been freed. */
static double aligned_buffers_in_use(const size_t *arguments) {
    free(touched(1));
    size_t before = mallinfo2().uordblks;
    for (int round = 0; round < 3; round++) free(checked(aligned_alloc(PAGE, arguments[0])));
    return (double)(mallinfo2().uordblks - before);
}

static void use_scratch_and_aligned(const size_t *arguments) {
    static void *kept;
    char *scratch = memset(touched(arguments[0]), 1, MIB);
    free(checked(aligned_alloc(PAGE, arguments[1])));
    free(scratch);
    void *next = checked(aligned_alloc(PAGE, arguments[1]));
    free(kept);
    kept = next;
}

static double scratch_beside_aligned(const size_t *arguments) {
    return faults_per_round(use_scratch_and_aligned, arguments);
}

/* Takes room for the worst case, and gives back what was not needed. */
static void *shrunk_buffer(const size_t *arguments) {
    static uint64_t state = 1;
    size_t size = arguments[0] + draw(&state, arguments[1] - arguments[0]);
    return checked(realloc(touched(size), size / 4));
}

static void use_shrunk_buffers(const size_t *arguments) {
    void *first = shrunk_buffer(arguments), *second = shrunk_buffer(arguments);
    free(first);
    free(second);
}

/* A few of them stay. */
static double shrunk_buffers(const size_t *arguments) {
    enum { KEPT = 40 };
    double faults = 0;
    for (int i = 0; i < KEPT; i++) {
        for (int round = 0; round < 2000; round++) use_shrunk_buffers(arguments);
        faults += faults_per_round(use_shrunk_buffers, arguments);
        shrunk_buffer(arguments);
    }
    return faults / KEPT;
}

/* The share of barely used blocks that are still cut to size, long after the last filled one. Each
 * that is moves a header to a page that has to be faulted in. */
static double fitted_after_filled(const size_t *arguments) {
    enum { FILLED = 30, SETTLING = 600, COUNTED = 100 };
    size_t size = arguments[0], fitted = 0;
    free_list(build_list(FILLED * size, size, size), 0);
    for (int i = 0; i < SETTLING; i++) touched(size);
    for (int i = 0; i < COUNTED; i++) fitted += malloc_usable_size(touched(size)) - size < 48;
    return (double)fitted / COUNTED;
}

/* The share of the pages written that had to be faulted in, once every block has been made. */
static double replaced(const size_t *arguments) {
    size_t count = arguments[0], least = arguments[1], most = arguments[2], written = 0;
    void *blocks[count];
    uint64_t state = 3;
    double before = 0;
    refuse_huge_pages();
    for (size_t step = 0; step < count + arguments[4]; step++) {
        if (step == count) before = faults_so_far();
        size_t slot = step < count ? step : draw(&state, count);
        size_t size = least + draw(&state, most - least + 1), used = size / 100 * arguments[3];
        if (step >= count) {
            free(blocks[slot]);
            written += used;
        }
        blocks[slot] = memset(touched(size), 1, used);
    }
    return (faults_so_far() - before) * PAGE / (double)written;
}

/* A batch is freed in no order and allocated again, with other requests in between that the
 * thread's cache cannot serve. Returns the share of the last batches that was not served newest
 * first, and so had left the cache. */
static double batch_from_cache(const size_t *arguments) {
    enum { COUNTED = 10 };
    size_t count = arguments[0], rounds = arguments[3], misses = 0;
    void **blocks = outside_heap(count * sizeof *blocks);
    uint64_t state = 9;
    build_list(arguments[4], 64, 64);
    for (size_t round = 0; round < rounds; round++) {
        if (round == rounds - COUNTED) misses = 0;
        for (size_t i = count; i--;) {
            void *block = touched(arguments[1]);
            misses += block != blocks[i];
            blocks[i] = block;
            for (size_t j = 0; j < arguments[2]; j++) free(checked(aligned_alloc(PAGE, 16)));
        }
        for (size_t i = 0; i < count; i++) {
            size_t other = i + draw(&state, count - i);
            void *block = blocks[other];
            blocks[other] = blocks[i];
            blocks[i] = block;
        }
        for (size_t i = 0; i < count; i++) free(blocks[i]);
    }
    return (double)misses / (double)(count * COUNTED);
}

/* 1 if a request passes over a longer block that was just freed, because a shorter one was too. */
static double passed_over(const size_t *arguments) {
    void *shorter = touched(arguments[0]), *longer = touched(arguments[2]);
    uintptr_t address = (uintptr_t)longer;
    free(longer);
    free(shorter);
    return (uintptr_t)touched(arguments[1]) != address;
}

/* The share of a batch that lies between older blocks, once it has come and gone many times. */
static double batch_in_gaps(const size_t *arguments) {
    enum { ROUNDS = 100 };
    size_t count = arguments[1], in_gaps = 0;
    free(touched(arguments[3]));
    char *survivors = build_list(arguments[0], 400, 400), *last = survivors;
    while (*(char **)last) last = *(char **)last;
    free_list(survivors, 5);
    void **blocks = outside_heap(count * sizeof *blocks);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < count; i++) blocks[i] = touched(arguments[2]);
        for (size_t i = 0; i < count; i++) free(blocks[i]);
    }
    for (size_t i = 0; i < count; i++) in_gaps += (char *)blocks[i] < last;
    return (double)in_gaps / (double)count;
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
    {"temporaries-used", "LEAST MOST", temporaries_used},
    {"aligned-from-cache", "COUNT SIZE ALIGNMENT", aligned_from_cache},
    {"aligned-buffers-in-use", "SIZE", aligned_buffers_in_use},
    {"scratch-beside-aligned", "SCRATCH_SIZE ALIGNED_SIZE", scratch_beside_aligned},
    {"shrunk-buffers", "LEAST MOST", shrunk_buffers},
    {"fitted-after-filled", "SIZE", fitted_after_filled},
    {"batch-from-cache", "COUNT SIZE OTHERS_EACH ROUNDS HEAP_BYTES", batch_from_cache},
    {"passed-over", "SHORTER SIZE LONGER", passed_over},
    {"batch-in-gaps", "THINNED_BYTES COUNT SIZE EARLIER_BUFFER", batch_in_gaps},
    {0},
};
