// The inside of a trial:
//   stage.c    runs its hooks and its program, and says how they failed
//   serving.c  runs the program as the client of a server
//   trial.c    puts the steps in order, inside a memory limit
//   turns.c    takes several through those steps together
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
    char *directory; // where its commands start; NULL for the current one
    string_list plain_variables, subject_variables;
    hook_list hooks;
    struct cgroup group;
    struct process program, server, neighbour;
    struct meter program_meter, server_meter;
    void (*outer_on_wait)(void *);
    void *outer_context;
};

// stage_close must follow.
void stage_open(struct stage *stage, struct workspace *workspace, const struct trial *trial,
                struct outcome *outcome, struct error *error);
void stage_close(struct stage *stage);
// The first and the last step: the folder and --prepare; --conclude.
bool stage_prepare(struct stage *stage);
bool stage_conclude(struct stage *stage);

bool stage_has_server(const struct stage *stage);

// How to run a command that is not the subject.
struct process_setup stage_setup(const struct stage *stage, const struct command *command);

// Fails the outcome, unless it has failed already, and is false. Takes the two strings.
bool stage_fail(struct stage *stage, enum failure_reason reason, char *detail, char *tail);

// Each fails the outcome if the process was started and has ended.
bool stage_check_alive(struct stage *stage, struct process *process, const char *who,
                       const char *when);
bool stage_check_server(struct stage *stage, const char *when);

// Tells the trial's on_subject that the subject has started or, with 0, is about to be ended.
void stage_announce_subject(const struct stage *stage, pid_t launcher);

bool stage_run_hook(struct stage *stage, const char *role, struct process_setup setup);

// How to measure the server if there is one, else the program.
struct meter_plan stage_meter_plan(const struct stage *stage);
// What the subject used between two marks. Adds its counters to the readings, and learns its
// habits.
bool stage_read_subject(struct stage *stage, struct meter *meter, const struct meter_mark *before,
                        const struct meter_mark *after, struct cpu_usage *usage);

// Only a measured run gives readings and an output.
bool stage_run_program(struct stage *stage, bool measured);
// The parts of that, for a program that takes turns. It is judged once it has ended.
bool stage_start_program(struct stage *stage, bool in_turns);
bool stage_judge_program(struct stage *stage, bool measured);
void stage_end_program(struct stage *stage);

// Starts the server, warms it and measures the client. The server is left running.
bool stage_serve(struct stage *stage);
