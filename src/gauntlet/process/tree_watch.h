// Looks at a running command's processes now and then, for what the kernel does not add up: their
// memory at one moment, the time of children that nobody waits for, and how often all are asleep.
//
// Each look is paid for out of a fixed share of the time that has passed, so a tree that is dear to
// look at is looked at less often.
#pragma once

#include "process/tree_memory.h"

enum watch_pace {
    WATCH_TIMED,  // under 1% of one processor
    WATCH_PAIRED, // half of that, since a server and its client are both watched
    WATCH_CLOSE,  // for a run whose time does not count
};

struct cpu_usage {
    double user, system; // seconds, in clock ticks
    double cpu;          // their sum, to the nanosecond where that is known
    double minor_faults, major_faults;
};

struct memory_moment {
    double time, bytes;
};
typedef VECTOR(struct memory_moment) moment_list;

struct tree_watch {
    struct tree_watch *next; // in its workspace's list
    pid_t launcher, reaper;
    enum watch_pace pace;
    struct tree_memory tree;

    double started, due;
    double walking, walk_cost; // seconds spent on walks; what one takes for each byte
    double look_cost;          // seconds, of the last look
    size_t looks, walks;

    size_t asleep;         // looks at which no thread had or wanted a processor
    size_t processes;      // the most at once
    bool ignores_children; // one of them did
    double peak;           // of the tree, over the looks that found several processes
    double ceiling;        // what the peak may have been, at looks that could not afford a walk
    double largest;        // the peak of any one process
    struct cpu_usage gone; // of processes that are no more, when last seen

    moment_list moments; // each is the highest look of its interval
    double interval;
};

void tree_watch_start(struct tree_watch *watch, pid_t launcher, enum watch_pace pace);

// Takes a look if one is due, and returns the seconds until the next.
double tree_watch_tend(struct tree_watch *watch);

// Takes a look now, whatever it costs.
void tree_watch_look_closely(struct tree_watch *watch);

// Whether a peak is enough above another to be worth a run to find out.
bool peak_is_notably_above(double peak, double other);

// The sum of what each process had used when it was last seen. It misses their last moments.
struct cpu_usage tree_watch_seen(const struct tree_watch *watch);
// What the kernel says of the processes at the last look, and of the children that they waited for.
struct cpu_usage tree_watch_accounted(const struct tree_watch *watch);

void tree_watch_free(struct tree_watch *watch);
