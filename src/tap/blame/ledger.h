// What blame's tap tells the tool. The tool makes a file of one of two layouts and names it in
// LEDGER_VARIABLE; every process of the run maps it and adds to it. Nothing waits for a process's
// exit, so one that is killed has still been heard. The file's size is fixed.
#pragma once

#include "tap/modules.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LEDGER_VARIABLE "GAUNTLET_BLAME"

enum ledger_kind { LEDGER_TIMING = 1, LEDGER_CENSUS };

struct ledger {
    enum ledger_kind kind;
    _Atomic bool paused; // set by the tool while a server starts, warms up and stops
    _Atomic int first_pid;
    _Atomic unsigned images;           // programs whose malloc goes through the tap
    char own_malloc[LEDGER_PATH_SIZE]; // one whose malloc does not; may lack its NUL
};

// A timing run: where the CPU time goes.

enum { SAMPLE_PERIOD_NS = 250 * 1000 };

enum code { CODE_PROGRAM, CODE_ALLOCATOR, CODE_TAP, CODE_COUNT };

struct timing_ledger {
    struct ledger head;
    bool timer_only;        // set by the tool
    _Atomic int perf_error; // why a thread had to do without perf_event_open
    _Atomic uint64_t perf_samples, timer_samples;

    // Nanoseconds. What sampled_ns has over the sum of user_ns was spent in the kernel.
    _Atomic uint64_t sampled_ns, user_ns[CODE_COUNT];
    // Clock ticks that fell in the kernel: in faults and mapping calls, and in other calls.
    _Atomic uint64_t memory_ticks, other_ticks;
    _Atomic uint64_t followed_ns; // exactly, of the threads that were sampled
    _Atomic uint64_t loading_ns;  // of their processes, before the tap started
    _Atomic uint64_t queued_ns;   // that those which ended had waited for a free CPU
    _Atomic uint64_t at_exit_ns;  // of the first process and its children, as it exited; or 0
};

// A census run: what is allocated, and by whom.

// Those that allocate come first.
enum function {
    CALL_MALLOC,
    CALL_CALLOC,
    CALL_REALLOC,
    CALL_POSIX_MEMALIGN,
    CALL_ALIGNED_ALLOC,
    CALL_MEMALIGN,
    CALL_VALLOC,
    CALL_NEW,
    CALL_FREE,
    CALL_DELETE,
    CALL_COUNT
};

enum {
    SIZE_BINS = 32,    // bin i holds sizes up to 8 << i, and the last all larger ones too
    LIFETIME_BINS = 9, // bin i holds lives under 10^i microseconds; likewise
    STACK_DEPTH = 32,
    LEDGER_TALLIES = 512,
    LEDGER_PROCESSES = 512,
    LEDGER_STACKS = 1 << 15,
};

// Exact counts. One thread at a time owns a tally, and adds to what earlier owners left. The first
// has no owner: it is shared by the threads that found no other.
struct tally {
    alignas(64) _Atomic bool owned;
    _Atomic uint64_t calls[CALL_COUNT], sizes[SIZE_BINS], bytes;
};

struct process_memory {
    alignas(64) _Atomic int pid; // 0 if the entry is free; the tool frees those of the dead
    _Atomic int64_t live;        // bytes asked for and not freed
    _Atomic uint64_t tap_bytes;  // the tap's own share of its anonymous resident memory
};

// What was allocated from one call stack. Each sampled block counts for all that it stands for.
struct stack {
    _Atomic uint64_t hash; // stored last, so a stack that has one is whole
    uint32_t depth;
    _Atomic uint32_t tracked;     // sampled blocks that are alive
    uint64_t frames[STACK_DEPTH]; // return addresses, innermost first
    _Atomic uint64_t blocks, bytes;
    _Atomic uint64_t not_smallest, largest; // the first is inverted, so that zero is a fit start
    _Atomic uint64_t lifetimes[LIFETIME_BINS], freed_remotely;
    _Atomic uint64_t untracked; // blocks whose end could not be watched
    _Atomic uint64_t alive, most_alive;
    _Atomic uint64_t resizes, small_steps, step_bytes, moved_bytes; // of realloc
};

// The tables keep the counters that all threads use off each other's cache lines.
struct census_ledger {
    struct ledger head;
    bool times_calls;           // set by the tool
    _Atomic uint64_t peak_live; // the largest of any one process
    struct module modules[LEDGER_MODULES];
    _Atomic uint32_t stack_index[2 * LEDGER_STACKS]; // by hash; 0 if empty
    _Atomic uint64_t samples;
    _Atomic uint64_t blocked_ns;        // the time of calls that slept, if `times_calls`
    _Atomic uint32_t stack_count;       // may pass LEDGER_STACKS
    struct stack stacks[LEDGER_STACKS]; // the first takes what finds no room
    struct tally tallies[LEDGER_TALLIES];
    struct process_memory processes[LEDGER_PROCESSES];
};
