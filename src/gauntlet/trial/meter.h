// Measures one command with all that it starts: CPU time, faults, counters and memory.
#pragma once

#include "process/counters.h"
#include "process/process.h"

// What earlier runs of a variant have shown, and later ones allow for. Zeroed, nothing is known.
struct habits {
    bool surveyed;       // an untimed run has been watched closely
    bool spreads_memory; // its processes together hold notably more than the largest
    bool loses_children; // the kernel discards what some of them used
};

struct meter_plan {
    enum watch_pace pace;
    counter_set counters;
    // Counters also catch children that the kernel does not account for, however brief. They slow
    // each fault and switch a little, so a timed run has them only if it is known to need them.
    bool seeks_lost_children;
};

// Zeroed, it has not been started.
struct meter {
    struct workspace *workspace;
    struct tree_watch watch;
    struct counters counters;
};

// Starts the process. If `setup` says held, it is left waiting for its first turn, and the meter's
// watch is for the caller to tend. meter_end and process_end must follow either way.
bool meter_start(struct meter *meter, struct meter_plan plan, struct process *process,
                 struct workspace *workspace, struct process_setup setup, struct error *error);
void meter_end(struct meter *meter);

// The totals at one time, from three sources. Zeroed, it is the start.
struct meter_mark {
    struct cpu_usage accounted, seen;
    struct counter_totals counted;
};

// Of a command that still runs.
struct meter_mark meter_mark_now(struct meter *meter);
// Of one that has ended.
struct meter_mark meter_mark_end(const struct meter *meter, const struct launch_report *report);

struct metered {
    struct cpu_usage usage; // user and system add up to cpu
    bool lost_children;     // the kernel's own accounts fell short
    bool may_be_short;      // so they did, and there were no counters to make up for it
};

struct metered meter_between(const struct meter *meter, const struct meter_mark *before,
                             const struct meter_mark *after);

// The peak memory so far, given the kernel's figure for the largest process.
double meter_peak(const struct meter *meter, double largest);
