/* locks LOAD THREADS: counts how often gtmalloc takes a lock that the whole process shares, which
 * says more about 64 cores than a time on two can. Prints the count for each million calls of
 * malloc or free, and for a heap that grows, for each MiB. Starting and ending threads, and a
 * load's warm-up, are not counted. */
#include "gtmalloc.h"
#include "workload.h"

#include <semaphore.h>

extern _Atomic unsigned long gt_shared_lock_count;

enum { MOST_THREADS = 256, SLOTS = 1000, LARGE_SLOTS = 8, GROWTH_MIB = 512 };
enum { CALLS_TO_START = 100 }; /* enough for a thread to get its cache */
enum { STEPS = 24000000 };     /* over all threads */

static int thread_count;

static struct worker {
    _Alignas(CACHE_LINE) uint64_t state;
    unsigned long calls;
    void *slots[SLOTS];
    sem_t full, empty; /* of a producer's slots */
} workers[MOST_THREADS];

/* 16 bytes to 1 KiB, and one time in 16 up to 64 KiB. Each doubling is as likely as the next. */
static size_t mixed_size(struct worker *self) {
    size_t floor = (size_t)(draw(&self->state, 16) ? 16 : KIB) << draw(&self->state, 6);
    return floor + draw(&self->state, floor);
}

static void *take(struct worker *self, size_t size) {
    char *block = gt_malloc(size);
    if (!block) fail("gt_malloc");
    *block = 1;
    self->calls++;
    return block;
}

static void give(struct worker *self, void *block) {
    gt_free(block);
    self->calls++;
}

static void steady(struct worker *self) {
    for (int left = STEPS / thread_count; left > 0; left--) {
        void **slot = &self->slots[draw(&self->state, SLOTS)];
        give(self, *slot);
        *slot = take(self, mixed_size(self));
    }
}

static void steady_large(struct worker *self) {
    for (int left = STEPS / 120 / thread_count; left > 0; left--) {
        void **slot = &self->slots[draw(&self->state, LARGE_SLOTS)];
        give(self, *slot);
        *slot = take(self, 128 * KIB + draw(&self->state, 896 * KIB));
    }
}

static void growing(struct worker *self) {
    for (size_t bytes = 0; bytes < (size_t)GROWTH_MIB * MIB / thread_count;) {
        size_t size = mixed_size(self);
        take(self, size);
        bytes += size;
    }
}

/* Each even thread fills its slots, and the next thread empties them. */
static void producer_consumer(struct worker *self) {
    struct worker *producer = &workers[(self - workers) / 2 * 2];
    for (int left = STEPS / 3 / SLOTS / thread_count; left > 0; left--) {
        if (self == producer) {
            sem_wait(&producer->empty);
            for (int i = 0; i < SLOTS; i++) self->slots[i] = take(self, mixed_size(self));
            sem_post(&producer->full);
        } else {
            sem_wait(&producer->full);
            for (int i = 0; i < SLOTS; i++) give(self, producer->slots[i]);
            sem_post(&producer->empty);
        }
    }
}

static const struct load {
    const char *name;
    void (*run)(struct worker *self);
} loads[] = {{"steady", steady},
             {"steady-large", steady_large},
             {"growing", growing},
             {"producer-consumer", producer_consumer}};

static const struct load *load = loads;
static pthread_barrier_t barrier;
static unsigned long locks_before, locks_after;

static void read_count(int index, unsigned long *count) {
    pthread_barrier_wait(&barrier);
    if (index == 0) *count = gt_shared_lock_count;
    pthread_barrier_wait(&barrier);
}

static void work(int index) {
    struct worker *self = &workers[index];
    for (int i = 0; i < CALLS_TO_START; i++) give(self, take(self, 16));
    if (load->run != growing) load->run(self);
    self->calls = 0;
    read_count(index, &locks_before);
    load->run(self);
    read_count(index, &locks_after);
}

int main(int argc, char **argv) {
    if (argc != 3) refuse("usage: locks steady|steady-large|growing|producer-consumer THREADS");
    while (strcmp(load->name, argv[1]) != 0)
        if (++load == loads + COUNT_OF(loads)) refuse("no load named %s", argv[1]);
    thread_count = (int)number_argument("THREADS", argv[2], 2, MOST_THREADS);
    if (thread_count % 2) refuse("THREADS is %d; give an even number", thread_count);

    pthread_barrier_init(&barrier, NULL, thread_count);
    for (int i = 0; i < thread_count; i++) {
        workers[i].state = 0x9e3779b97f4a7c15U * (i + 1);
        sem_init(&workers[i].full, 0, 0);
        sem_init(&workers[i].empty, 0, 1);
    }
    in_threads(thread_count, work);

    double locks = (double)(locks_after - locks_before), calls = 0;
    for (int i = 0; i < thread_count; i++) calls += (double)workers[i].calls;
    print_figure("per-million-calls", locks * 1e6 / calls, "locks");
    if (load->run == growing) print_figure("per-mib", locks / GROWTH_MIB, "locks");
    return 0;
}
