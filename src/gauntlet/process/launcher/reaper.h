// Starts the command, and attends to it until it ends: its output, its time limit, the tool's
// signals, and each descendant that exits. The caller is a subreaper, so even a daemon stays one.
#pragma once

#include "process/launch_protocol.h"
#include "process/launcher/relay.h"

enum { STREAMS = 2 }; // standard output and error

struct reaper {
    const struct launch_request *request;
    char **argv; // the program's path, then its arguments
    struct launch_report report;
    struct relay relays[STREAMS];
    int signals;       // a signalfd
    pid_t command;     // 0 before it starts and after it ends
    bool has_children; // when they were last reaped
    bool killing;      // the tool wants it all over
    bool stopping;     // the command has been asked to end
    double kill_at;    // when the command's time is up; 0 for never
    double ended_at;
};

// Seconds on a clock that never steps.
double monotonic_seconds(void);

// `awaited` are blocked. On failure, the report has the cause.
bool reaper_open(struct reaper *reaper, const sigset_t *awaited);

// Returns when the command began. If it could not, the report has the cause.
double reaper_start(struct reaper *reaper);

// Waits for one event, or until `deadline` unless that is 0, and deals with it. Returns whether
// `fd`, unless it is -1, can be read.
bool reaper_attend(struct reaper *reaper, double deadline, int fd);

// Kills every descendant that it may signal, and adds what they used to the report.
void reaper_kill_all(struct reaper *reaper);

// Puts the rest of the output in its files.
void reaper_flush(struct reaper *reaper);
