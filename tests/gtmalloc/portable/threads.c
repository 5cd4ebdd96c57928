/* Threads that end, sleep, or only ever free. */
#include "cases.h"

#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_key_t key;

static void use_the_heap(size_t blocks) {
    CHECK(free_chain(allocate_chain(blocks, 48)) == blocks);
    free(malloc(3000));
}

/* libc gives up after a few rounds. The value is no block, which it would leak. */
static void allocate_and_rearm(void *value) {
    use_the_heap(20);
    pthread_setspecific(key, value);
}

/* Threads make from no calls to enough for a cache, so they get one in each round, or never. */
static void *arm_destructor(void *blocks) {
    if (*(size_t *)blocks) use_the_heap(*(size_t *)blocks);
    pthread_setspecific(key, &key);
    return NULL;
}

static void run_threads_in_turn(size_t count) {
    for (size_t i = 0; i < count; i++) join_thread(start_thread(arm_destructor, &(size_t){i % 40}));
}

CASE(threads_in_turn_leave_nothing_behind, NATIVE) {
    CHECK(pthread_key_create(&key, allocate_and_rearm) == 0);
    run_threads_in_turn(1000);
    size_t settled = status_bytes("RssAnon");
    run_threads_in_turn(repeats(49000));
    CHECK(status_bytes("RssAnon") <= settled + MIB);
    CHECK_HEAP();
}

CASE(key_destructors_allocate, ANYWHERE) {
    /* From key 32 on, glibc allocates for a thread's values. */
    for (int i = 0; i < 40; i++) CHECK(pthread_key_create(&key, allocate_and_rearm) == 0);
    run_threads_in_turn(120);
    CHECK_HEAP();
}

#ifdef __GLIBC__
/* After its key destructors, a detached thread trims glibc's 40 MiB of cached stacks, and frees
 * their records. If that earns it a cache, the key's value stays in its stack for the next thread,
 * even in a child that has forgotten the cache. */
static void *end_with_a_late_free(void *blocks) {
    free_chain(blocks);
    pthread_detach(pthread_self());
    return NULL;
}

static void *do_nothing(void *unused) {
    return unused;
}

/* Returns the block on top of its cache, which stays there until both threads have one. */
static void *hold_a_cache(void *barrier) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    use_the_heap(100);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(barrier);
    pthread_mutex_lock(&turn);
    void *volatile block = malloc(48);
    free(block);
    pthread_mutex_unlock(&turn);
    pthread_barrier_wait(barrier);
    return block; // NOLINT(clang-analyzer-unix.Malloc): only compared
}

static void check_that_threads_share_no_cache(void) {
    join_thread(start_thread(do_nothing, NULL));
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t first = start_thread(hold_a_cache, &barrier);
    pthread_t second = start_thread(hold_a_cache, &barrier);
    CHECK(join_thread(first) != join_thread(second));
}

static size_t frees_before_the_end;

static void fork_after_a_late_free(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 40 * MIB - 128 * KIB);
    CHECK(pthread_create(&thread, &attributes, do_nothing, NULL) == 0);
    join_thread(thread);
    start_thread(end_with_a_late_free, allocate_chain(frees_before_the_end, 48));
    while (status_number("Threads") > 1) sched_yield();
    CHECK(run_in_child(check_that_threads_share_no_cache, NULL, 0) == 0);
}

CASE(a_cache_earned_after_the_destructors_is_not_parked_twice, NATIVE) {
    for (; frees_before_the_end < 100; frees_before_the_end++)
        CHECK(run_in_child(fork_after_a_late_free, NULL, 0) == 0);
}
#endif

static struct {
    sem_t ready;
    void *chain;
} handover;

static void *allocate_and_sleep(void *unused) {
    handover.chain = allocate_chain(MIB, 256);
    sem_post(&handover.ready);
    pause();
    return unused;
}

CASE(a_sleeping_threads_memory_is_reused, NATIVE) {
    sem_init(&handover.ready, 0, 0);
    start_thread(allocate_and_sleep, NULL);
    sem_wait(&handover.ready);
    CHECK(free_chain(handover.chain) == MIB);
    CHECK(free_chain(allocate_chain(MIB, 256)) == MIB);
    CHECK(status_bytes("VmHWM") <= 320 * MIB);
}

/* Batches of blocks go through a queue, which stays full: that is what is live. */
enum { PRODUCERS = 16, QUEUE_LENGTH = 512, BATCH_BYTES = 64 << 10 };

static struct {
    sem_t room, filled;
    pthread_mutex_t lock;
    size_t added;
    void *batches[QUEUE_LENGTH];
} queue = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *produce(void *seed) {
    for (uint64_t random = *(uint64_t *)seed;;) {
        size_t size = (size_t)32 << draw(&random, 9);
        sem_wait(&queue.room);
        void *batch = allocate_chain(BATCH_BYTES / size, size);
        pthread_mutex_lock(&queue.lock);
        queue.batches[queue.added++ % QUEUE_LENGTH] = batch;
        pthread_mutex_unlock(&queue.lock);
        sem_post(&queue.filled);
    }
    return NULL;
}

CASE(memory_stays_flat_with_a_consumer_that_never_allocates, NATIVE) {
    static uint64_t seeds[PRODUCERS];
    size_t before = status_bytes("VmRSS");
    sem_init(&queue.room, 0, QUEUE_LENGTH);
    sem_init(&queue.filled, 0, 0);
    for (size_t i = 0; i < PRODUCERS; i++) {
        seeds[i] = i;
        start_thread(produce, &seeds[i]);
    }
    for (size_t i = 0; i < QUEUE_LENGTH - PRODUCERS; i++) sem_wait(&queue.filled);
    for (size_t i = 0; i < repeats(40) * QUEUE_LENGTH; i++) {
        sem_wait(&queue.filled);
        CHECK(free_chain(queue.batches[i % QUEUE_LENGTH]) > 0);
        sem_post(&queue.room);
    }
    size_t live = QUEUE_LENGTH * BATCH_BYTES, peak = status_bytes("VmHWM") - before;
    fprintf(stderr, "peak with %zu bytes live: %zu\n", live, peak);
    CHECK(peak <= live / 4 * 5 + 16 * MIB);
}

static void *keep_a_few_blocks(void *barrier) {
    /* Enough calls for a cache of its own. */
    for (size_t size = 16; size <= 4 * KIB; size *= 2) {
        CHECK(allocate_chain(1, size));
        free_chain(allocate_chain(4, size));
    }
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

/* The test guest compares what this prints under each huge-page setting. */
CASE(light_threads_cost_little, NATIVE) {
    enum { THREADS = 100 };
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++) start_thread(keep_a_few_blocks, &barrier);
    pthread_barrier_wait(&barrier);
    size_t resident = status_bytes("RssAnon");
    fprintf(stderr, "resident with %d light threads: %zu\n", THREADS, resident);
    CHECK(resident <= 12 * MIB);
}

static bool is_exiting;
static atomic_size_t rounds;

static void *allocate_for_ever(void *unused) {
    for (;; rounds++) {
        use_the_heap(200);
        free(malloc(300 * KIB));
    }
    return unused;
}

/* In a static program it runs after the allocator's own destructor. */
__attribute__((destructor(101))) static void allocate_while_exiting(void) {
    if (!is_exiting) return;
    for (size_t until = rounds + 100; rounds < until;) use_the_heap(200);
    CHECK_HEAP();
    fputs("allocated while exiting", stderr);
}

static void exit_with_threads_running(void) {
    is_exiting = true;
    atexit(allocate_while_exiting);
    for (int i = 0; i < 3; i++) pthread_detach(start_thread(allocate_for_ever, NULL));
    exit(0);
}

CASE(calls_go_on_during_exit, ANYWHERE) {
    char text[200];
    for (size_t i = 0; i < repeats(10); i++) {
        CHECK(run_in_child(exit_with_threads_running, text, sizeof text) == 0);
        CHECK(strcmp(text, "allocated while exitingallocated while exiting") == 0);
    }
}
