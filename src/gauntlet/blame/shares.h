// From timing runs to the shares of a variant's CPU time, with the tap's own taken out.
#pragma once

#include "base/vector.h"
#include "tap/blame/ledger.h"

enum share_kind {
    SHARE_ALLOCATOR,
    SHARE_KERNEL,  // faults, mapping calls, and unmapping at exit
    SHARE_PROGRAM, // the rest of user code
    SHARE_OTHER,   // other system calls, loading, and processes that were not followed
    SHARE_KINDS
};

// A figure and half the width of its 95% interval.
struct measure {
    double value, margin;
};

struct timing_run {
    double seconds[SHARE_KINDS];
    double in_kernel; // sampled, and not yet in `seconds`: all runs' ticks together divide it
    double asleep;    // clock time less CPU time and waits for a CPU; negative if threads overlap
};

// Zeroed, it is empty.
struct timing {
    VECTOR(struct timing_run) runs;
    double samples, memory_ticks, other_ticks;
    bool used_perf; // for some thread at least
    int perf_error;
};

// `cpu` and `wall` are the seconds of the whole run.
void timing_add(struct timing *timing, const struct timing_ledger *ledger, double cpu, double wall);

// The median of the runs' `asleep`.
double timing_asleep(const struct timing *timing);

// The share of the kinds from `first` to `last` together. There must be a run.
struct measure timing_share(const struct timing *timing, enum share_kind first,
                            enum share_kind last);
