// The descendants of a process, from /proc. Also part of the launcher, so it uses libc alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct process_info {
    pid_t pid, parent;
    uint64_t born; // in clock ticks since boot: it tells apart two processes that had one id
    char name[16];
    char state; // of its first thread, as in proc(5)
    int cpu;    // on which that thread last ran
    int threads;
    bool ended;            // it is a zombie
    bool forked;           // it has executed nothing since its fork, so it may share memory
    bool ignores_children; // it ignores SIGCHLD, so the kernel discards what its children used
    double user, system;   // seconds, in whole clock ticks
    double child_user, child_system; // likewise, of the children that it has waited for
    double minor_faults, major_faults, child_minor_faults, child_major_faults;
};

// False if there is no such process.
bool process_read(pid_t pid, struct process_info *process);

// Returns an array to free, parents before their children. A process that starts or ends meanwhile
// may hide a sibling, so a caller that needs them all must look again.
struct process_info *process_tree(pid_t root, size_t *count);

// Whether any of its threads has a processor or waits for one.
bool process_is_runnable(const struct process_info *process);

// Its own user and system time together, to the nanosecond.
double process_cpu_time(const struct process_info *process);

// Reads /proc/PID/NAME into `text`, as a string. False if it is missing or empty.
bool process_file(pid_t pid, const char *name, char *text, size_t size);
