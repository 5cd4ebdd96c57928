#include "trial/trial.h"

#include "process/binary.h"
#include "process/install.h"
#include "trial/stage.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static void preload(string_list *variables, struct workspace *workspace, const char *library) {
    if (!library) return;
    char *name = workspace_preloadable(workspace, library);
    variables_preload(variables, name);
    free(name);
}

// Calls that an allocator does not define would reach one that the program is linked with.
static void preload_allocator(string_list *variables, struct workspace *workspace,
                              const char *library) {
    if (library && !binary_inspect(library).defines_new) {
        char *derived = install_path(DERIVED_ENTRIES_PART);
        preload(variables, workspace, derived);
        free(derived);
    }
    preload(variables, workspace, library);
}

string_list trial_variables(struct workspace *workspace, const struct trial *trial) {
    string_list variables = variables_inherited();
    variables_set_all(&variables, &trial->benchmark->environment);
    string_list settings = variant_settings(trial->variant, trial->benchmark);
    variables_set_all(&variables, &settings);
    string_list_free(&settings);
    free(revision_enter(trial->variant->revision, trial->benchmark->directory, &variables));
    preload_allocator(&variables, workspace, trial->variant->allocator.path);
    preload(&variables, workspace, trial->instrument);
    if (trial->instrument_variables) variables_set_all(&variables, trial->instrument_variables);
    return variables;
}

static bool run_own_hook(struct stage *stage, const char *role, const command_list *commands) {
    return stage_run_hook(stage, role,
                          stage_setup(stage, command_for(commands, stage->trial->variant->build)));
}

static void watch_group(void *context) {
    struct stage *stage = context;
    cgroup_watch(&stage->group);
    if (stage->outer_on_wait) stage->outer_on_wait(stage->outer_context);
}

static bool enter_limit(struct stage *stage) {
    const struct limit_plan *limits = stage->trial->limits;
    if (!limits) return true;
    if (!limits->cgroup) return error_set(stage->error, "there is no cgroup to limit memory in");
    if (!cgroup_create(&stage->group, limits->cgroup, stage->trial->memory, stage->error))
        return false;
    if (!limits->neighbour.text) return true;
    struct process_setup setup = stage_setup(stage, &limits->neighbour);
    setup.cgroup = stage->group.path;
    setup.discard_output = true;
    return process_start(&stage->neighbour, stage->workspace, &setup, stage->error);
}

// Whichever process the OOM killer chose, the sample is not one of the work that was asked for.
static bool leave_limit(struct stage *stage) {
    struct outcome *outcome = stage->outcome;
    if (cgroup_ran_out(&stage->group)) {
        char *detail = xformat("ran out of memory, and the kernel killed %s",
                               outcome->failed ? "it" : "a process inside the limit");
        stage_fail(stage, FAILURE_OOM, NULL, NULL);
        outcome->reason = FAILURE_OOM;
        free(outcome->detail);
        outcome->detail = detail;
        return false;
    }
    cgroup_read(&stage->group, &outcome->readings);
    struct process *neighbour = &stage->neighbour;
    outcome->neighbour_finished =
        neighbour->launcher && process_poll(neighbour, 0) && !neighbour->report.status;
    return outcome->neighbour_finished ||
           stage_check_alive(stage, neighbour, "neighbour", "before the run was over");
}

static bool measure(struct stage *stage) {
    bool measured = enter_limit(stage) &&
                    (stage_has_server(stage) ? stage_serve(stage) : stage_run_program(stage, true));
    if (measured || stage->outcome->failed || cgroup_ran_out(&stage->group))
        measured = leave_limit(stage) && measured;
    process_end(&stage->neighbour);
    if (stage->server.launcher) stage_announce_subject(stage, 0);
    meter_end(&stage->server_meter);
    process_stop(&stage->server, stage->workspace);
    process_end(&stage->server);
    cgroup_remove(&stage->group);
    return measured;
}

void stage_open(struct stage *stage, struct workspace *workspace, const struct trial *trial,
                struct outcome *outcome, struct error *error) {
    *outcome = (struct outcome){0};
    *stage = (struct stage){.trial = trial,
                            .benchmark = trial->benchmark,
                            .workspace = workspace,
                            .outcome = outcome,
                            .error = error,
                            .folder = workspace_new_path(workspace),
                            .plain_variables = variables_inherited(),
                            .subject_variables = trial_variables(workspace, trial),
                            .outer_on_wait = workspace->on_wait,
                            .outer_context = workspace->context};
    variables_set_all(&stage->plain_variables, &trial->benchmark->environment);
    stage->directory = revision_enter(trial->variant->revision, trial->benchmark->directory,
                                      &stage->plain_variables);
    variables_pad(&stage->subject_variables, trial->padded_size, trial->extra_padding);
}

bool stage_prepare(struct stage *stage) {
    if (mkdir(stage->folder, 0700) != 0)
        return error_set(stage->error, "cannot make %s: %s", stage->folder, strerror(errno));
    return run_own_hook(stage, "--prepare", &stage->benchmark->prepare);
}

bool stage_conclude(struct stage *stage) {
    return run_own_hook(stage, "--conclude", &stage->benchmark->conclude);
}

void stage_close(struct stage *stage) {
    hooks_end(&stage->hooks);
    remove_tree(stage->folder);
    string_list_free(&stage->subject_variables);
    string_list_free(&stage->plain_variables);
    free(stage->ready);
    free(stage->directory);
    free(stage->folder);
}

bool trial_run(struct workspace *workspace, const struct trial *trial, struct outcome *outcome,
               struct error *error) {
    struct stage stage;
    stage_open(&stage, workspace, trial, outcome, error);
    workspace->on_wait = watch_group;
    workspace->context = &stage;
    bool done =
        stage_prepare(&stage) && (measure(&stage) || outcome->failed) && stage_conclude(&stage);
    workspace->on_wait = stage.outer_on_wait;
    workspace->context = stage.outer_context;
    stage_close(&stage);
    return done || outcome->failed;
}

void outcome_free(struct outcome *outcome) {
    free(outcome->detail);
    free(outcome->stderr_tail);
    free(outcome->subject);
    vector_free(&outcome->readings);
    vector_free(&outcome->moments);
    capture_close(&outcome->output);
    *outcome = (struct outcome){0};
}
