// How fast the machine is during a race, and what else it is doing meanwhile.
#pragma once

#include "model/result.h"

#include <sched.h>

// Seconds so far, each summed over the gauge's CPUs but `clock`.
struct machine_load {
    double clock;
    double busy, stolen;
    double ours; // of the tool and the children that have ended
};

struct gauge {
    cpu_set_t cpus;
    struct machine_load start;
    VECTOR(double) busy_so_far; // seconds, for each CPU
    int busiest;                // of late; -1 until one has been
    VECTOR(double) probes;      // the CPU seconds that each took
    double last_probe;          // by the clock
};

// Watches the CPUs that the runs are pinned to or, if that set is empty, all that they may use.
struct gauge gauge_start(const cpu_set_t *pinned);

// Times a fixed piece of work, unless that was done a moment ago. Call it between runs.
void gauge_probe(struct gauge *gauge);

// Records the machine's state in the result, and frees the gauge. With `may_warn`, it also warns if
// other work took enough of the machine to disturb the times.
void gauge_finish(struct gauge *gauge, struct result *result, bool may_warn);
// That warning, for the load between two moments.
void warn_if_busy(struct result *result, struct machine_load used, double cpus);
