// The inside of a trial:
//   stage.c    runs its hooks and its program, and says how they failed
//   serving.c  runs the program as the client of a server
//   trial.c    puts the steps in order, inside a memory limit
#pragma once

#include "trial/cgroup.h"
#include "trial/hooks.h"
#include "trial/trial.h"

// A trial under way. Each step returns whether to go on; one that does not has either failed the
// outcome or set the error.
struct stage {
    const struct trial *trial;
    const struct benchmark_plan *benchmark;
    struct workspace *workspace;
    struct outcome *outcome;
    struct error *error;

    char *folder, *ready;
    string_list plain_variables, subject_variables;
    hook_list hooks;
    struct cgroup group;
    struct process server, neighbour;
    void (*outer_on_wait)(void *);
    void *outer_context;
};

bool stage_has_server(const struct stage *stage);

// How to run a command that is not the subject.
struct process_setup stage_setup(const struct stage *stage, const struct command *command);

// Fails the outcome, unless it has failed already, and is false. Takes the two strings.
bool stage_fail(struct stage *stage, enum failure_reason reason, char *detail, char *tail);

// Each fails the outcome if the process was started and has ended.
bool stage_check_alive(struct stage *stage, struct process *process, const char *who,
                       const char *when);
bool stage_check_server(struct stage *stage, const char *when);

bool stage_run_hook(struct stage *stage, const char *role, struct process_setup setup);
// Only a measured run gives readings and an output.
bool stage_run_program(struct stage *stage, bool measured);
// Starts the server, warms it and measures the client. The server is left running.
bool stage_serve(struct stage *stage);
