#include "run/trial.h"

#include "base/units.h"
#include "run/cgroup.h"
#include "run/hooks.h"
#include "run/server.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_READY_TIMEOUT 30.0
#define DEFAULT_IDLE 0.5

// A trial under way. Each step returns whether to go on; one that does not has either failed the
// outcome or set the error.
struct stage {
    const struct trial *trial;
    const struct benchmark_plan *benchmark;
    struct site *site;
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

static bool has_server(const struct stage *stage) {
    return stage->benchmark->server.commands.count > 0;
}

static void preload(string_list *variables, struct site *site, const char *library) {
    if (!library) return;
    char *name = site_preloadable(site, library);
    variables_preload(variables, name);
    free(name);
}

string_list trial_variables(struct site *site, const struct trial *trial) {
    string_list variables = variables_inherited();
    variables_set_all(&variables, &trial->benchmark->environment);
    variables_set_all(&variables, &trial->variant->environment);
    preload(&variables, site, trial->variant->allocator.path);
    preload(&variables, site, trial->instrument);
    if (trial->instrument_variables) variables_set_all(&variables, trial->instrument_variables);
    return variables;
}

static struct process_setup setup_for(const struct stage *stage, const struct command *command) {
    return (struct process_setup){.command = command,
                                  .placeholders = {stage->folder, stage->ready},
                                  .variables = &stage->plain_variables,
                                  .directory = stage->benchmark->directory};
}

// Takes the two strings. The first failure stands.
static bool fail(struct stage *stage, enum failure_reason reason, char *detail, char *tail) {
    struct outcome *outcome = stage->outcome;
    if (outcome->failed) {
        free(detail);
        free(tail);
        return false;
    }
    outcome->failed = true;
    outcome->reason = reason;
    outcome->detail = detail;
    outcome->stderr_tail = tail;
    return false;
}

// Fails the outcome if the server or neighbour has ended.
static bool check_alive(struct stage *stage, struct process *process, const char *who,
                        const char *when) {
    if (!process->launcher || !process_poll(process, 0)) return true;
    if (!process_check_started(process, stage->error)) return false;
    enum failure_reason reason = FAILURE_EXIT;
    char *phrase = NULL;
    char *detail = process_failed(process, &reason, &phrase)
                       ? xformat("the %s %s %s", who, phrase, when)
                       : xformat("the %s exited %s; it must stay in the foreground", who, when);
    free(phrase);
    return fail(stage, reason, detail, process_last_words(process));
}

static bool check_server(struct stage *stage, const char *when) {
    return check_alive(stage, &stage->server, "server", when);
}

// A client often fails because its server is dying, and the server has the better story.
static void blame_server_if_dying(struct stage *stage, const char *when) {
    enum { DYING_MS = 100 };
    process_poll(&stage->server, DYING_MS);
    check_server(stage, when);
}

static bool run_hook(struct stage *stage, const char *role, struct process_setup setup) {
    struct process *server = stage->server.launcher ? &stage->server : NULL;
    enum hook_outcome done =
        hook_run(&stage->hooks, stage->site, role, setup, server, stage->error);
    if (done != HOOK_FAILED) return done == HOOK_DONE;
    blame_server_if_dying(stage, "while it was loaded");
    const char *text = stage->error->text, *tail = strstr(text, ":\n");
    return fail(stage, FAILURE_EXIT, xstrndup(text, tail ? (size_t)(tail - text) : strlen(text)),
                tail ? xstrdup(tail + 2) : NULL);
}

static bool run_own_hook(struct stage *stage, const char *role, const command_list *commands) {
    return run_hook(stage, role,
                    setup_for(stage, command_for(commands, stage->trial->variant->build)));
}

static bool start_server(struct stage *stage) {
    const struct server_plan *plan = &stage->benchmark->server;
    struct process_setup setup =
        setup_for(stage, command_for(&plan->commands, stage->trial->variant->build));
    setup.variables = &stage->subject_variables;
    setup.cgroup = stage->group.path;
    setup.cpus = &plan->cpus;
    if (!server_check_port_free(plan, stage->error) ||
        !process_start(&stage->server, stage->site, &setup, stage->error))
        return false;
    stage->outcome->subject = xstrdup(stage->server.program);

    struct process_setup probe = setup_for(stage, &plan->ready);
    probe.timeout = plan->ready_timeout ? plan->ready_timeout : stage->benchmark->timeout;
    if (!probe.timeout) probe.timeout = DEFAULT_READY_TIMEOUT;
    enum readiness readiness =
        server_await(&stage->server, plan, stage->site, probe, &stage->ready, stage->error);
    if (readiness == SERVER_LATE)
        return fail(stage, FAILURE_TIMEOUT,
                    xformat("the server was not ready after %s", format_time(probe.timeout).text),
                    process_last_words(&stage->server));
    return readiness != SERVER_ERROR && check_server(stage, "before it was ready");
}

static bool judge_program(struct stage *stage, struct process *program, bool measured) {
    struct outcome *outcome = stage->outcome;
    const struct launch_report *report = &program->report;
    enum failure_reason reason;
    char *phrase;
    if (report->survivors) {
        outcome->survivors = report->survivors;
        memcpy(outcome->survivor, report->survivor, sizeof outcome->survivor);
    }
    if (process_failed(program, &reason, &phrase)) {
        blame_server_if_dying(stage, "while the client ran");
        return fail(stage, reason, phrase, capture_tail(&program->err));
    }
    if (!measured) return true;

    char *tail = capture_tail(&program->err);
    capture_map(&program->out);
    capture_map(&program->err);
    struct error why;
    if (!readings_from_output(&outcome->readings, stage->benchmark, program->out.text,
                              program->err.text, &why))
        return fail(stage, FAILURE_OUTPUT, xstrdup(why.text), tail);
    free(tail);
    outcome->output = capture_take(&program->out);
    readings_add(&outcome->readings, METRIC_WALL, report->wall);
    readings_add(&outcome->readings, METRIC_USER, report->user);
    readings_add(&outcome->readings, METRIC_SYSTEM, report->system);
    readings_add(&outcome->readings, METRIC_PEAK_RSS, report->peak_rss);
    readings_add(&outcome->readings, METRIC_MINOR_FAULTS, report->minor_faults);
    readings_add(&outcome->readings, METRIC_MAJOR_FAULTS, report->major_faults);
    return true;
}

static bool run_program(struct stage *stage, bool measured) {
    const struct benchmark_plan *benchmark = stage->benchmark;
    struct process_setup setup =
        setup_for(stage, command_for(&benchmark->programs, stage->trial->variant->build));
    setup.input = stage->trial->input;
    setup.cpus = &benchmark->cpus;
    setup.timeout = benchmark->timeout;
    setup.discard_output = benchmark->output == OUTPUT_DISCARD;
    if (!has_server(stage)) {
        setup.variables = &stage->subject_variables;
        setup.cgroup = stage->group.path;
    }
    struct process program, *server = has_server(stage) ? &stage->server : NULL;
    bool ran = process_start(&program, stage->site, &setup, stage->error) &&
               process_wait(&program, stage->site, server, stage->error) &&
               check_server(stage, "while the client ran") &&
               judge_program(stage, &program, measured);
    if (!server) string_set(&stage->outcome->subject, program.program);
    process_end(&program);
    return ran;
}

static bool warm_server(struct stage *stage) {
    struct process_setup load = setup_for(stage, &stage->benchmark->server.load);
    load.cpus = &stage->benchmark->cpus;
    if (!run_hook(stage, "--load", load) || !check_server(stage, "while it was loaded"))
        return false;
    for (size_t i = 0; i < stage->trial->client_warmups; i++)
        if (!run_program(stage, false)) return false;
    return true;
}

// The kernel knows the sum of user and system time exactly, and their shares only by sampling.
static void add_server_time(reading_list *readings, struct server_usage before,
                            struct server_usage after) {
    double cpu = fmax(after.cpu - before.cpu, 0), user = fmax(after.user - before.user, 0),
           system = fmax(after.system - before.system, 0);
    double user_share = user + system > 0 ? user / (user + system) : 1;
    readings_add(readings, METRIC_SERVER_USER, cpu * user_share);
    readings_add(readings, METRIC_SERVER_SYSTEM, cpu * (1 - user_share));
}

static bool run_client(struct stage *stage) {
    struct server_usage before = server_usage(&stage->server);
    if (!run_program(stage, true)) return false;
    struct server_usage after = server_usage(&stage->server);
    double idle = stage->benchmark->server.idle ? stage->benchmark->server.idle : DEFAULT_IDLE;
    bool skips = stage->trial->skip_idle || stage->benchmark->figures_only;
    if (!site_pause(stage->site, skips ? 0 : idle)) return error_set(stage->error, "interrupted");
    struct server_usage rested = server_usage(&stage->server);
    if (!check_server(stage, "after the client had run")) return false;

    reading_list *readings = &stage->outcome->readings;
    add_server_time(readings, before, after);
    readings_add(readings, METRIC_SERVER_PEAK_RSS, fmax(after.peak, rested.peak));
    readings_add(readings, METRIC_SERVER_IDLE_RSS, rested.resident);
    stage->outcome->server_processes = after.processes;
    return true;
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
    struct process_setup setup = setup_for(stage, &limits->neighbour);
    setup.cgroup = stage->group.path;
    setup.discard_output = true;
    return process_start(&stage->neighbour, stage->site, &setup, stage->error);
}

// Whichever process the OOM killer chose, the sample is not one of the work that was asked for.
static bool leave_limit(struct stage *stage) {
    struct outcome *outcome = stage->outcome;
    if (cgroup_ran_out(&stage->group)) {
        char *detail = xformat("ran out of memory, and the kernel killed %s",
                               outcome->failed ? "it" : "a process inside the limit");
        fail(stage, FAILURE_OOM, NULL, NULL);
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
           check_alive(stage, neighbour, "neighbour", "before the run was over");
}

static bool measure(struct stage *stage) {
    bool measured =
        enter_limit(stage) &&
        (has_server(stage) ? start_server(stage) && warm_server(stage) && run_client(stage)
                           : run_program(stage, true));
    if (measured || stage->outcome->failed || cgroup_ran_out(&stage->group))
        measured = leave_limit(stage) && measured;
    process_end(&stage->neighbour);
    process_stop(&stage->server, stage->site);
    process_end(&stage->server);
    cgroup_remove(&stage->group);
    return measured;
}

static bool run_steps(struct stage *stage) {
    if (mkdir(stage->folder, 0700) != 0)
        return error_set(stage->error, "cannot make %s: %s", stage->folder, strerror(errno));
    if (!run_own_hook(stage, "--prepare", &stage->benchmark->prepare)) return false;
    if (!measure(stage) && !stage->outcome->failed) return false;
    return run_own_hook(stage, "--conclude", &stage->benchmark->conclude);
}

bool trial_run(struct site *site, const struct trial *trial, struct outcome *outcome,
               struct error *error) {
    *outcome = (struct outcome){0};
    struct stage stage = {.trial = trial,
                          .benchmark = trial->benchmark,
                          .site = site,
                          .outcome = outcome,
                          .error = error,
                          .folder = site_new_path(site),
                          .plain_variables = variables_inherited(),
                          .subject_variables = trial_variables(site, trial),
                          .outer_on_wait = site->on_wait,
                          .outer_context = site->context};
    variables_set_all(&stage.plain_variables, &trial->benchmark->environment);
    variables_pad(&stage.subject_variables, trial->padded_size, trial->extra_padding);
    site->on_wait = watch_group;
    site->context = &stage;

    bool judged = run_steps(&stage) || outcome->failed;

    site->on_wait = stage.outer_on_wait;
    site->context = stage.outer_context;
    hooks_end(&stage.hooks);
    remove_tree(stage.folder);
    string_list_free(&stage.subject_variables);
    string_list_free(&stage.plain_variables);
    free(stage.ready);
    free(stage.folder);
    return judged;
}

void outcome_free(struct outcome *outcome) {
    free(outcome->detail);
    free(outcome->stderr_tail);
    free(outcome->subject);
    vector_free(&outcome->readings);
    capture_close(&outcome->output);
    *outcome = (struct outcome){0};
}
