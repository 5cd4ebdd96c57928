// How the tool talks to gauntlet-launch, the tiny process that starts, times and ends one command.
//
// The launcher is started as `gauntlet-launch PATH ARGV0 ARG...`, with a packet socket as
// LAUNCH_SOCKET. Its environment is the command's with LAUNCH_ESCAPE before each entry, so that no
// preload or tunable applies to the launcher itself. It reads one request and sends one report.
// It works in a child of its own, below which are the command and all that the command starts.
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
};

struct launch_request {
    double timeout;        // seconds; 0 for none
    bool linger;           // after the report, let what the command left live until LAUNCH_KILL
    cpu_set_t cpus;        // empty to stay on those of the tool
    char cgroup[PATH_MAX]; // the cgroup.procs file to join, or empty
};

enum launch_step { LAUNCH_FORK, LAUNCH_CGROUP, LAUNCH_PIN, LAUNCH_EXEC };

struct launch_report {
    int error; // not 0: the command never ran, because failed_step failed with this errno
    enum launch_step failed_step;
    int status; // as from wait
    bool timed_out;
    double wall, user, system; // seconds; CPU time is that of all processes that ended
    double peak_rss;           // bytes, of the largest single process
    double minor_faults, major_faults;
    int survivors;     // processes that outlived the command
    char survivor[16]; // the name of one of them
};
