// One look at a tree of processes: its resident memory in four parts, and who holds the live part.
// A page that several of the processes share counts once.
#pragma once

#include "model/growth.h"
#include "tap/growth/layout.h"

#include <sys/types.h>

// What the live blocks of one call stack come to. `pinned` is their share of the fragmentation.
struct holding {
    uint32_t stack;
    float live, pinned, blocks;
};

struct look {
    double time;   // since the subject started
    double rested; // the seconds before it in which live memory reached no new low
    double parts[MEMORY_PARTS], outside[OUTSIDE_KINDS];
    double instrument; // the tap's own bytes, which are in no part
    double shared;     // anonymous bytes that a process shares, as after a fork
    double blocks;
    VECTOR(struct holding) holdings; // the largest few thousand

    double allocations, cpu;    // so far, by the processes that were there
    size_t processes, followed; // the second are those whose blocks are known
    pid_t largest;
    bool ending;    // a process has begun to exit
    bool is_moving; // realloc was at work on a large block, whose new pages pass for outside
    bool is_torn;   // a process came or went meanwhile, so it may be well off
};

static inline double look_resident(const struct look *look) {
    double sum = 0;
    for (size_t part = 0; part < MEMORY_PARTS; part++) sum += look->parts[part];
    return sum;
}

static inline void look_add_outside(struct look *look, enum outside_kind kind, double bytes) {
    look->outside[kind] += bytes;
    look->parts[MEMORY_OUTSIDE] += bytes;
}

// What the looks of one run share. Set the first two; the rest starts as zero.
struct observer {
    const struct growth_ledger *ledger;
    ino_t ledger_inode;

    // Of the largest process that was ever followed: the file whose malloc served it.
    char *allocator;
    double largest_followed;
    // Of the largest that was not: why.
    char *obstacle;
    double largest_unfollowed;
    bool incomplete; // the tap ran out of memory

    pid_t reaper;
    struct stack_sums *sums;
};

// Looks at the command that this launcher runs, and all that it has started.
struct look look_take(struct observer *observer, pid_t launcher);
void look_free(struct look *look);
void observer_free(struct observer *observer);
