// How the tool talks to gauntlet-launch, the tiny process that starts, times and ends one command.
//
// The launcher is started as `gauntlet-launch PATH ARGV0 ARG...`, with a packet socket as
// LAUNCH_SOCKET, and the files for the command's output as its own. Its environment is the
// command's with LAUNCH_ESCAPE before each entry, so that no preload or tunable applies to the
// launcher itself. It works in a child of its own, the reaper, below which are the command and all
// that the command starts.
//
// It reads one request, and sends a report when the command has ended. If the request says `held`,
// it first sends a held report and waits for a launch_turn, and again after each turn that leaves
// the command unfinished.
#pragma once

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    LAUNCH_SOCKET = 3,
    LAUNCH_ESCAPE = '+',
    LAUNCH_STOP = SIGUSR1, // ask the command to end, and kill it if it has not after a while
    LAUNCH_KILL = SIGTERM, // kill it and all that it started; also sent when the tool dies
    LAUNCH_OUTPUT_LIMIT = 1 << 30, // bytes
};

struct launch_request {
    double timeout;        // seconds of running; 0 for none
    bool keep_tail;        // of the output, which then has no limit
    bool await_all;        // unless the command fails, wait for what it left running too
    bool linger;           // after the report, let what the command left live until LAUNCH_KILL
    bool held;             // run only in turns
    bool discard_output;   // hand the command our standard output as it is
    cpu_set_t cpus;        // empty to stay on those of the tool
    char cgroup[PATH_MAX]; // the cgroup.procs file to join, or empty
};

#define NO_CPU (-1)

struct launch_turn {
    double seconds; // 0 to run to the end
    int cpu;        // where to wake it, or NO_CPU
};

enum launch_step { LAUNCH_FORK, LAUNCH_CGROUP, LAUNCH_PIN, LAUNCH_EXEC };

struct launch_report {
    bool held; // the command has not ended, and only `reaper`, `cpu` and `wall` are valid
    pid_t reaper;
    int cpu;   // where it was computing when its last turn ended, or NO_CPU
    int error; // not 0: the command never ran, because failed_step failed with this errno
    enum launch_step failed_step;
    int status; // as from wait
    bool timed_out;
    bool flooded;     // it was killed for printing more than the limit
    bool unstoppable; // a process ran on between turns, since we may not signal it
    int output_error; // not 0: some output is lost, because a write failed with this errno
    double wall;      // seconds; the sum of its turns
    // Of every process but those whose parent had the kernel discard the figures.
    double user, system;
    double minor_faults, major_faults;
    double peak_rss;   // bytes, of the largest single process
    int survivors;     // processes that outlived the command
    char survivor[16]; // the name of one of them
};
