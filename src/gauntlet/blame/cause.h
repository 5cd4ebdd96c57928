// Splits the difference between a variant and the baseline, and names its cause. The size of the
// difference comes from the plain runs; the instrumented runs give only proportions, which drift
// in the machine's speed leaves alone.
#pragma once

#include "blame/shares.h"
#include "judge/judge.h"

// The first four are also the parts of a difference.
enum cause {
    CAUSE_ALLOCATOR,
    CAUSE_KERNEL,
    CAUSE_PLACEMENT,
    CAUSE_ELSEWHERE,
    CAUSE_MIXED,
    CAUSE_NONE
};
enum { PART_COUNT = CAUSE_MIXED };

struct contender {
    struct measure shares[SHARE_KINDS];
    double allocations;
    double asleep, blocked; // seconds: in all, and inside the allocator
};

struct case_file {
    struct contender baseline, variant;
    double baseline_cpu, baseline_wall;
    struct estimate cpu_ratio, wall_ratio;

    enum verdict verdict;
    double slowdown; // of the main metric, as a ratio that is above 1 when the variant is worse
    double margin;
    bool is_rate;
    bool same_program;      // the same command, with no settings changed but the allocator's
    bool allocator_differs; // or its settings do
};

// In seconds that the variant takes more than the baseline, for the baseline's amount of work.
struct explanation {
    enum cause cause;
    struct measure parts[PART_COUNT];
    double total;
    double waiting; // how much of the total is not CPU time
    char *sentence; // for the caller to free
};

struct explanation explain(const struct case_file *file);
const char *cause_name(enum cause cause);
