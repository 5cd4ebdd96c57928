// Counts from perf_event_open, over a command and all that it starts.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

enum counter {
    COUNTER_INSTRUCTIONS,
    COUNTER_CYCLES,
    COUNTER_CACHE_MISSES,
    COUNTER_BRANCH_MISSES,
    COUNTER_CONTEXT_SWITCHES,
    COUNTER_TASK_CLOCK,
    // These two are metrics of every run, so users do not ask for them.
    COUNTER_MINOR_FAULTS,
    COUNTER_MAJOR_FAULTS,
    COUNTER_COUNT,
};

typedef unsigned counter_set; // bit N is for counter N

static inline bool counter_set_has(counter_set set, enum counter counter) {
    return set >> counter & 1;
}

// As a metric's name.
const char *counter_name(enum counter counter);

// Adds a counter by name. Fails, with the cause, if there is none or this machine lacks it.
bool counter_set_add(counter_set *set, const char *name, struct error *error);

// Whether this user may count only what runs outside the kernel.
bool counters_leave_out_kernel(void);

// Zeroed, none is open.
struct counters {
    counter_set open;
    int fds[COUNTER_COUNT];
};

// Counts each child of `parent` from its exec on, with its descendants. Opens all that it can.
bool counters_open(struct counters *counters, counter_set wanted, pid_t parent,
                   struct error *error);
void counters_close(struct counters *counters);

// As the kernel gives them: the times are those for which it was wanted, and was really counting.
struct counter_totals {
    struct counter_total {
        uint64_t count, enabled, running;
    } of[COUNTER_COUNT];
};

struct counter_totals counters_read(const struct counters *counters);

// The count between two readings, scaled up if it had to share the hardware with other counters.
// task-clock is in seconds. NAN if it never got the hardware.
double counter_between(const struct counter_totals *before, const struct counter_totals *after,
                       enum counter counter);
