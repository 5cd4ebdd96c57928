// One command, started through the launcher.
#pragma once

#include "model/result.h"
#include "process/capture.h"
#include "process/command.h"
#include "process/launch_protocol.h"

struct process_setup {
    const struct command *command;
    struct placeholders placeholders;
    const string_list *variables;
    const char *directory, *input; // either may be NULL
    const char *cgroup;            // a folder to join, or NULL
    const cpu_set_t *cpus;         // or NULL
    double timeout;
    bool discard_output;
    bool keep_tail; // of its output, which then has no limit
    bool await_all; // unless it fails, it has not ended until all that it started has
    bool linger;    // what it leaves running lives until process_end
    bool held;      // it runs only in the turns that it is given
};

// Zeroed, it is one that has ended.
struct process {
    pid_t launcher; // the command and all that it starts are descendants of this
    int socket;
    char *program; // the file that was executed
    struct capture out, err;
    bool reported; // the command has ended, and `report` is valid
    bool held;     // it waits for a turn
    struct launch_report report;
};

// Whatever these return, process_end must follow.
bool process_start(struct process *process, struct workspace *workspace,
                   const struct process_setup *setup, struct error *error);

// Lets a held command run.
void process_give_turn(struct process *process, struct launch_turn turn);

// Waits at most this long for the command to end, and returns whether it has.
bool process_poll(struct process *process, int milliseconds);

// Waits for the command to end or be held, or for `companion` (unless NULL) to end first. Fails as
// process_check_started does, or on an interrupt.
bool process_wait(struct process *process, struct workspace *workspace, struct process *companion,
                  struct error *error);

// Fails if the launcher reported that the command could not be started, or its output not be kept.
bool process_check_started(const struct process *process, struct error *error);

// Whether a command that has ended failed. If so, gives the reason and a phrase to free.
bool process_failed(const struct process *process, enum failure_reason *reason, char **phrase);

// The end of its stderr or, if that is empty, of its stdout; or NULL.
char *process_last_words(const struct process *process);

// Asks it to end, and kills it if it has not after a few seconds.
void process_stop(struct process *process, struct workspace *workspace);

// Kills whatever is left of it, and frees it.
void process_end(struct process *process);
