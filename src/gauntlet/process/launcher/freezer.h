// Stops and continues all the launcher's descendants, in whatever group or session they are.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// Zeroed, it has stopped nothing.
struct freezer {
    pid_t *stopped; // parents before their children
    size_t count;
    pid_t busy;   // the first that was computing, or 0
    int cpu;      // where
    bool refused; // there is a process that we may not signal
};

// Signals those that it has not yet, and returns whether all had come to rest already. Call it
// until they have: a process finishes its system call first, and that may be a fork. One that
// sleeps in the kernel counts as at rest, since a parent inside vfork cannot stop before its child.
bool freezer_stop(struct freezer *freezer);

// Takes the launcher off that CPU, if it has another. It must not be displaced while it wakes a
// process there.
void freezer_make_way(int cpu);

// Continues those that it stopped, and the busy one on `cpu` unless that is negative. One that the
// program itself had stopped stays so.
void freezer_continue(struct freezer *freezer, int cpu);
