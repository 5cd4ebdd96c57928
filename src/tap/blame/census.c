#include "tap.h"

#include <pthread.h>
#include <unistd.h>

enum {
    // Every block is sampled at first. The rate halves after each 2^15 samples, down to 1 in 64.
    SAMPLES_PER_RATE_BITS = 15,
    SPARSEST_BITS = 6,
    ALWAYS_SAMPLED_SIZE = 64 * 1024, // few of these make up most of the bytes
    LIVE_BATCH = 8 * 1024,           // bytes by which a thread's share of `live` may be late
};

// Picks calls at random gaps. A pick stands for all the calls of its gap.
struct picker {
    uint32_t gap, left;
};

static _Thread_local struct {
    struct tally *tally; // NULL until the thread's first call
    uint32_t number;
    int64_t unpublished; // its change to the process's live bytes
    uint64_t random;
    struct picker blocks;
} thread;

struct census_ledger *census;
uint32_t census_generation;
static struct process_memory unlisted, *process = &unlisted;
static pthread_key_t thread_key;

#define peek(object) atomic_load_explicit(object, memory_order_relaxed)

void census_touch(_Atomic bool *seen) {
    if (!atomic_exchange(seen, true)) process->tap_bytes += TAP_PAGE;
}

// After an exec, the process takes over the entry that it had.
static void list_process(int64_t live, uint64_t tap_bytes) {
    struct process_memory *entries = census->processes, *found = NULL;
    int pid = getpid();
    for (size_t i = 0; i < LEDGER_PROCESSES && !found; i++)
        if (entries[i].pid == pid) found = &entries[i];
    for (size_t i = 0; i < LEDGER_PROCESSES && !found; i++)
        if (atomic_compare_exchange_strong(&entries[i].pid, &(int){0}, pid)) found = &entries[i];
    process = found ? found : &unlisted;
    process->live = live;
    process->tap_bytes = tap_bytes;
}

static void publish_live(void) {
    process->live += thread.unpublished;
    thread.unpublished = 0;
}

// The thread may call again, from later destructors.
static void end_thread(void *tally) {
    publish_live();
    thread.tally = census->tallies;
    ((struct tally *)tally)->owned = false;
}

static void begin_thread(void) {
    static _Atomic uint32_t threads;
    if (!thread.number) thread.number = ++threads;
    thread.random = mix(clock_ns(CLOCK_MONOTONIC), thread.number);
    thread.tally = census->tallies;
    for (size_t i = 1; i < LEDGER_TALLIES && thread.tally == census->tallies; i++)
        if (!peek(&census->tallies[i].owned) && !atomic_exchange(&census->tallies[i].owned, true))
            thread.tally = &census->tallies[i];
    pthread_setspecific(thread_key, thread.tally);
}

bool census_start(struct census_ledger *ledger) {
    if (!shadow_start() || !tracking_start()) return false;
    census = ledger;
    pthread_key_create(&thread_key, end_thread);
    list_process(0, 0);
    sites_start();
    return true;
}

// The ledger is shared with the parent, which goes on, so the child's figures are kept here.
static int64_t live_at_fork;
static uint64_t tap_bytes_at_fork;

void census_before_fork(void) {
    live_at_fork = process->live;
    tap_bytes_at_fork = process->tap_bytes;
}

void census_after_fork(void) {
    census_generation++;
    list_process(live_at_fork, tap_bytes_at_fork);
    pthread_setspecific(thread_key, NULL);
    thread.tally = NULL;
}

static inline void count(_Atomic uint64_t *counter, uint64_t amount) {
    if (thread.tally == census->tallies)
        *counter += amount;
    else
        atomic_store_explicit(counter, peek(counter) + amount, memory_order_relaxed);
}

static uint32_t draw_gap(struct picker *picker) {
    uint32_t weight = picker->gap ? picker->gap : 1;
    uint64_t bits = peek(&census->samples) >> SAMPLES_PER_RATE_BITS;
    if (bits > SPARSEST_BITS) bits = SPARSEST_BITS;
    thread.random = mix(thread.random + 1, 0);
    picker->gap = 1 + (uint32_t)(thread.random % ((2U << bits) - 1));
    picker->left = picker->gap - 1;
    return weight;
}

// The number of calls that this one stands for; 0 if it is not picked.
static inline uint32_t pick(struct picker *picker) {
    return picker->left-- ? 0 : draw_gap(picker);
}

void census_enter(void) {
    if (!thread.tally) begin_thread();
    if (census->times_calls) sleeps_enter();
}

// Returns whether the run is being recorded.
static inline bool count_call(enum function function) {
    uint64_t asleep_ns = census->times_calls ? sleeps_leave() : 0;
    if (peek(&census->head.paused)) return false;
    if (asleep_ns) census->blocked_ns += asleep_ns;
    count(&thread.tally->calls[function], 1);
    return true;
}

static inline void add_live(void *block, size_t size, bool is_tracked) {
    if (!shadow_add(block, size, is_tracked)) return;
    thread.unpublished += (int64_t)size;
    int64_t live = peek(&process->live) + thread.unpublished;
    if (live > 0) raise_to(&census->peak_live, (uint64_t)live);
    if (thread.unpublished > LIVE_BATCH) publish_live();
}

void census_restore(void *block, size_t size) {
    add_live(block, size, false);
}

struct known_block census_release(void *block) {
    struct known_block known = shadow_take(block);
    if (known.is_tracked) tracking_end(block, thread.number);
    thread.unpublished -= (int64_t)known.size;
    if (thread.unpublished < -LIVE_BATCH) publish_live();
    return known;
}

void census_freed(enum function function) {
    count_call(function);
    unwind_watch_unloading();
}

static inline size_t size_bin(size_t size) {
    size_t bin = size <= 8 ? 0 : 61 - (size_t)__builtin_clzll(size - 1);
    return bin < SIZE_BINS ? bin : SIZE_BINS - 1;
}

void census_allocated(enum function function, const struct allocation *allocation) {
    bool recording = count_call(function), is_tracked = false;
    size_t size = allocation->size;
    if (!allocation->block) return;
    if (recording) {
        count(&thread.tally->sizes[size_bin(size)], 1);
        count(&thread.tally->bytes, size);
        // A buffer that grows by small steps is large at each, and must not be sampled at each.
        bool stands_out = size >= allocation->old_size + ALWAYS_SAMPLED_SIZE;
        uint32_t weight = stands_out ? 1 : pick(&thread.blocks);
        if (weight) is_tracked = tracking_begin(allocation, weight, thread.number);
    }
    add_live(allocation->block, size, is_tracked);
}
