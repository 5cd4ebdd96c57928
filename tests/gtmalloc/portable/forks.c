/* fork in a process whose other threads are inside the allocator. */
#include "cases.h"

#include <malloc.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CHURNERS = 4, SLOTS = 64, STEPS_IN_A_BURST = 30 };

static void *_Atomic slots[SLOTS];
static atomic_bool stopping;
static sem_t go, going;

/* Threads work in a burst round each fork. Working all the time, they would take most of the
 * processors' time from the child. */
static bool keep_going(void) {
    static _Thread_local unsigned steps;
    if (steps++ % STEPS_IN_A_BURST == 0) {
        sem_wait(&go);
        sem_post(&going);
    }
    return !stopping;
}

/* 16 bytes to 4 MiB, evenly over the doublings. */
static size_t draw_size(uint64_t *random) {
    size_t least = (size_t)16 << draw(random, 18);
    return least + draw(random, least + 1);
}

static void churn_once(uint64_t *random) {
    size_t size = draw_size(random);
    void *_Atomic *slot = &slots[draw(random, SLOTS)];
    /* A copy makes pages resident, and each of those makes every fork slower. */
    char *block = size > 16 * KIB ? malloc(size) : realloc(atomic_exchange(slot, NULL), size);
    CHECK(block);
    block[0] = 1;
    free(atomic_exchange(slot, block));
}

static void *churn(void *seed) {
    for (uint64_t random = (uintptr_t)seed; keep_going();) churn_once(&random);
    return NULL;
}

static void *churn_briefly(void *seed) {
    uint64_t random = (uintptr_t)seed;
    for (int i = 0; i < 60; i++) churn_once(&random);
    return NULL;
}

static void carry_on_without_threads(void) {
    for (size_t i = 0; i < SLOTS; i++) free(atomic_exchange(&slots[i], NULL));
    churn_briefly(NULL);
    CHECK_HEAP();
}

static void carry_on(void) {
    carry_on_without_threads();
    join_thread(start_thread(churn_briefly, slots));
    CHECK_HEAP();
}

static void fork_beside(void *(*const bodies[CHURNERS])(void *), size_t forks,
                        void (*child)(void)) {
    pthread_t threads[CHURNERS];
    CHECK(sem_init(&go, 0, 0) == 0 && sem_init(&going, 0, 0) == 0);
    for (int i = 0; i < CHURNERS; i++) threads[i] = start_thread(bodies[i], &threads[i]);
    while (forks--) {
        for (int i = 0; i < CHURNERS; i++) sem_post(&go);
        for (int i = 0; i < CHURNERS; i++) sem_wait(&going);
        CHECK(run_in_child(child, NULL, 0) == 0);
    }
    stopping = true;
    for (int i = 0; i < CHURNERS; i++) sem_post(&go);
    for (int i = 0; i < CHURNERS; i++) join_thread(threads[i]);
    CHECK_HEAP();
}

/* qemu 7 fails an assertion of its own when the child of a threaded process starts a thread. */
CASE(fork_while_threads_churn, NATIVE) {
    fork_beside((void *(*[])(void *)){churn, churn, churn, churn}, repeats(1000), carry_on);
}

/* These hold a lock of libc's while they allocate. libc's fork takes that lock too. */

static void *read_lines(void *stream) {
    static char line[3000];
    stream = fmemopen(line, sizeof line, "r");
    while (keep_going()) {
        char *copy = NULL;
        size_t size = 0;
        rewind(stream);
        CHECK(getline(&copy, &size, stream) > 0);
        free(copy);
    }
    fclose(stream);
    return NULL;
}

static void *flush_streams(void *unused) {
    while (keep_going()) fflush(NULL);
    return unused;
}

static void do_nothing(void) {}

static void *register_exit_handlers(void *unused) {
    while (keep_going()) CHECK(atexit(do_nothing) == 0);
    return unused;
}

CASE(fork_while_threads_allocate_under_libcs_locks, ANYWHERE) {
    fork_beside((void *(*[])(void *)){read_lines, flush_streams, register_exit_handlers, churn},
                repeats(200), carry_on_without_threads);
}

/* The same cycle, with no luck needed: fork waits for libc's list of streams, whose holder waits
 * for a stream, whose holder makes every kind of slow call. */

static FILE *held_stream;

static void *allocate_under_a_streams_lock(void *unused) {
    const size_t sizes[] = {24, 3000, 300 * KIB, 40 * MIB};
    char *blocks[4];
    for (int i = 0; i < 4; i++) CHECK(blocks[i] = memcpy(malloc(sizes[i]), "kept", sizeof "kept"));
    /* Under other allocators, `free` unmaps so long a block, whatever was done to its pages. */
    char *closed = aligned_alloc(64 * KIB, 64 * MIB), *unshared = aligned_alloc(64 * KIB, 48 * MIB);
    CHECK(closed && mprotect(closed, 64 * MIB, PROT_READ) == 0);
    CHECK(unshared && madvise(unshared, 48 * MIB, MADV_DONTFORK) == 0);
    flockfile(held_stream);
    sem_post(&going);
    sem_wait(&go);
    usleep(100 * 1000);
    for (int i = 0; i < 4; i++) {
        char *aligned = aligned_alloc(64 * KIB, 64 * KIB), *zeros = calloc(1, 2 * sizes[i]);
        CHECK(aligned && (uintptr_t)aligned % (64 * KIB) == 0 && zeros && !zeros[sizes[i]]);
        CHECK((blocks[i] = realloc(blocks[i], 2 * sizes[i])) && !strcmp(blocks[i], "kept"));
        CHECK((blocks[i] = realloc(blocks[i], 3 * sizes[i])) && !strcmp(blocks[i], "kept"));
        free(aligned);
        free(zeros);
    }
    free(closed);
    free(unshared);
    funlockfile(held_stream);
    sem_wait(&go);
    for (int i = 0; i < 4; i++) {
        CHECK(malloc_usable_size(blocks[i]) >= 3 * sizes[i]);
        CHECK((blocks[i] = realloc(blocks[i], 4 * sizes[i])) && !strcmp(blocks[i], "kept"));
        free(blocks[i]);
    }
    return unused;
}

static void *flush_once(void *unused) {
    fflush(NULL);
    return unused;
}

CASE(fork_waits_for_a_thread_that_allocates_under_libcs_lock, NATIVE) {
    CHECK(sem_init(&go, 0, 0) == 0 && sem_init(&going, 0, 0) == 0);
    CHECK(held_stream = fmemopen(NULL, 100, "w+"));
    pthread_t holder = start_thread(allocate_under_a_streams_lock, NULL);
    sem_wait(&going);
    size_t mapped = status_bytes("VmSize");
    pthread_t flusher = start_thread(flush_once, NULL);
    usleep(100 * 1000);
    sem_post(&go);
    CHECK(run_in_child(carry_on_without_threads, NULL, 0) == 0);
    sem_post(&go);
    join_thread(holder);
    join_thread(flusher);
    CHECK_HEAP();
    gt_trim();
    CHECK(status_bytes("VmSize") < mapped);
}

static bool handlers_allocate;

static void allocate_in_handler(void) {
    if (handlers_allocate) churn_briefly(NULL);
}

/* In a static program this comes before the allocator's own, so that the handlers run while it
 * holds its locks. */
__attribute__((constructor(101))) static void register_early(void) {
    pthread_atfork(allocate_in_handler, allocate_in_handler, allocate_in_handler);
}

static void *fork_as_first_act(void *unused) {
    CHECK(run_in_child(carry_on_without_threads, NULL, 0) == 0);
    return unused;
}

static void *fork_from_new_threads(void *unused) {
    while (keep_going()) join_thread(start_thread(fork_as_first_act, NULL));
    return unused;
}

CASE(fork_handlers_allocate, NATIVE) {
    handlers_allocate = true;
    /* Enough that glibc has to allocate for its list. */
    for (int i = 0; i < 100; i++) CHECK(pthread_atfork(do_nothing, NULL, NULL) == 0);
    fork_beside((void *(*[])(void *)){churn, churn, churn, fork_from_new_threads}, repeats(10),
                carry_on);
}
