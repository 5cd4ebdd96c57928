// The library that `gauntlet blame` preloads in front of the allocator. A run does one of two jobs,
// so that the dear one cannot distort the other:
//   timing  sampler.c, signals.c   where the CPU time goes; a call only raises a flag
//   census  census.c               counts every call
//           shadow.c               the size of each live block
//           tracking.c, sites.c    lifetimes and call stacks of a sample of the blocks
// calls.c has the allocator's entry points, and attach.c finds the ledger.
#pragma once

#include "ledger.h"
#include "unwind/unwind.h"

#include <signal.h>
#include <time.h>

#define TAP_EXPORT __attribute__((visibility("default")))
#pragma GCC visibility push(hidden)

static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void raise_to(_Atomic uint64_t *peak, uint64_t value) {
    uint64_t seen = atomic_load_explicit(peak, memory_order_relaxed);
    while (seen < value && !atomic_compare_exchange_weak(peak, &seen, value)) continue;
}

// calls.c

// Nonzero while the thread is in the allocator. That needs no symbols, and covers what the
// allocator calls in turn: memset, memcpy, the kernel.
enum { IN_FUNCTION = 1, IN_OPERATOR = 2 };
extern _Thread_local volatile unsigned tap_inside;

// Looks up the allocator behind the tap, and returns its malloc.
void *calls_resolve(void);
// Whether the program's malloc leads here.
bool calls_reach_tap(void);

// attach.c

enum tap_mode { TAP_UNREADY, TAP_PASSING, TAP_COUNTING };
extern enum tap_mode tap_mode;

// False within its own look-ups, when there is no allocator to call yet.
bool tap_prepare(void);
// The running program's file, or "".
const char *tap_program(void);
// Zeroed private memory, committed as it is touched; NULL if there is none.
void *tap_map(size_t size);

// sampler.c

void sampler_start(struct timing_ledger *ledger, const void *allocator);

// signals.c

// Ignored by default, so one that is pending at an exec does no harm; and hardly used.
enum { SAMPLE_SIGNAL = SIGURG };

// From now on the signal stays ours, and unblocked, whatever the program asks.
void signals_claim(void (*handler)(int, siginfo_t *, void *));
void signals_unblock(void);
// Gives the program a signal that was not the sampler's.
void signals_pass_on(siginfo_t *info, void *context);

// sleeps.c

void sleeps_enter(void);
// The nanoseconds since sleeps_enter, if the thread slept meanwhile; else 0.
uint64_t sleeps_leave(void);

// census.c

extern struct census_ledger *census;
extern uint32_t census_generation; // forks since the program was executed

// What the shadow knows of a block.
struct known_block {
    size_t size;
    bool is_known, is_tracked;
};

// Returns false if there is no memory for its tables.
bool census_start(struct census_ledger *ledger);
void census_before_fork(void);
void census_after_fork(void);
// Each counted call begins with census_enter and ends with census_allocated or census_freed.
void census_enter(void);
// A block must be released before the allocator has it back, and may hand it to another thread.
struct known_block census_release(void *block);
// Takes back a release, after a realloc that failed.
void census_restore(void *block, size_t size);
void census_freed(enum function function);

struct allocation {
    void *block; // NULL if the call failed
    size_t size;
    size_t old_size; // of the block that realloc was given, else 0
    bool moved;
    struct unwind_start caller;
};
void census_allocated(enum function function, const struct allocation *allocation);

// Notes that the tap touches this page. `seen` is the caller's flag for it.
void census_touch(_Atomic bool *seen);

// shadow.c

enum { TAP_PAGE = 4096 };

bool shadow_start(void);
// Returns false if there was no memory to note it in.
bool shadow_add(void *block, size_t size, bool is_tracked);
struct known_block shadow_take(void *block);

// tracking.c

bool tracking_start(void);
// Adds a sampled block to its stack's figures. Returns whether tracking_end must see its end.
bool tracking_begin(const struct allocation *allocation, uint32_t weight, uint32_t thread);
void tracking_end(void *block, uint32_t thread);

// sites.c

void sites_start(void);
// The number of the caller's stack in the ledger.
uint32_t sites_find(const struct unwind_start *caller);

#pragma GCC visibility pop
