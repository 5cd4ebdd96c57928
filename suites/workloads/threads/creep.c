/* A long run whose live bytes stay level while the popular sizes shift, again and again, through
 * the same cycle of phases. A few blocks outlast each phase and pin its pages. Resident memory
 * after the last cycle should be what it was after the second. */
#include "threads.h"

enum { CYCLES = 10, EARLY_CYCLE = 1, LIVE_BYTES = 16 * MIB, LONG_LIVED = 256 };
enum { REALLOC_ONE_IN = 16, CALLOC_ONE_IN = 16, LONG_LIVED_ONE_IN = 2048, PAGE = 4 * KIB };

/* Each phase asks for sizes from this up to four times it. */
static const size_t least_sizes[] = {16, 600, 48, 3000, 160, 24, 9000, 300};

struct block {
    void *start;
    size_t size;
};

/* One thread's blocks. The first `count` of `blocks` are live, and hold `bytes` between them. */
struct population {
    struct block *blocks;
    size_t count, bytes, byte_limit;
    void *long_lived[LONG_LIVED];
    uint64_t state;
};

static pthread_barrier_t barrier;
static struct block **tables;
static long operations_per_phase;
static double resident_at_start, resident_early, resident_late;

static struct block in_use(char *start, size_t size) {
    if (!start) fail("malloc");
    for (size_t offset = 0; offset < size; offset += PAGE) start[offset] = 1;
    start[size - 1] = 1;
    return (struct block){start, size};
}

static void remove_one(struct population *own) {
    struct block *block = &own->blocks[draw(&own->state, own->count)];
    void *doomed = block->start;
    if (draw(&own->state, LONG_LIVED_ONE_IN) == 0 && block->size <= KIB) {
        void **slot = &own->long_lived[draw(&own->state, LONG_LIVED)];
        doomed = *slot;
        *slot = block->start;
    }
    free(doomed);
    own->bytes -= block->size;
    *block = own->blocks[--own->count];
}

static void add_or_resize(struct population *own, size_t size) {
    if (own->count && draw(&own->state, REALLOC_ONE_IN) == 0) {
        struct block *block = &own->blocks[draw(&own->state, own->count)];
        own->bytes -= block->size;
        *block = in_use(realloc(block->start, size), size);
    } else {
        void *start = draw(&own->state, CALLOC_ONE_IN) ? malloc(size) : calloc(1, size);
        own->blocks[own->count++] = in_use(start, size);
    }
    own->bytes += size;
}

static void measure(int index, double *resident) {
    pthread_barrier_wait(&barrier);
    if (index == 0) *resident = resident_mib() - resident_at_start;
    pthread_barrier_wait(&barrier);
}

static void work(int index) {
    struct population own = {
        .blocks = tables[index], .byte_limit = LIVE_BYTES / thread_count, .state = seed_for(index)};
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        for (size_t phase = 0; phase < COUNT_OF(least_sizes); phase++)
            for (long left = operations_per_phase; left > 0; left--)
                if (own.bytes >= own.byte_limit)
                    remove_one(&own);
                else
                    add_or_resize(&own, draw_size(&own.state, least_sizes[phase], 2));
        if (cycle == EARLY_CYCLE) measure(index, &resident_early);
    }
    measure(index, &resident_late);
}

void creep(void) {
    size_t phases = CYCLES * COUNT_OF(least_sizes);
    size_t most_blocks = LIVE_BYTES / thread_count / least_sizes[0] + 1; /* the smallest size */
    operations_per_phase = share_of(100e6 / (double)phases);
    tables = outside_heap(thread_count * sizeof(struct block *));
    for (int i = 0; i < thread_count; i++) tables[i] = outside_heap(most_blocks * sizeof **tables);
    pthread_barrier_init(&barrier, NULL, thread_count);
    resident_at_start = resident_mib();

    in_threads(thread_count, work);

    print_figure("creep-early", resident_early, "MiB");
    print_figure("creep-late", resident_late, "MiB");
    print_figure("creep", resident_late / resident_early, "x");
}
