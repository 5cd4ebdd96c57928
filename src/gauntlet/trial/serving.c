#include "base/units.h"
#include "trial/server.h"
#include "trial/stage.h"

#include <math.h>

#define DEFAULT_READY_TIMEOUT 30.0
#define DEFAULT_IDLE 0.5

static bool start_server(struct stage *stage) {
    const struct server_plan *plan = &stage->benchmark->server;
    struct process_setup setup =
        stage_setup(stage, command_for(&plan->commands, stage->trial->variant->build));
    setup.variables = &stage->subject_variables;
    setup.cgroup = stage->group.path;
    setup.cpus = &plan->cpus;
    if (!server_check_port_free(plan, stage->error) ||
        !process_start(&stage->server, stage->workspace, &setup, stage->error))
        return false;
    stage->outcome->subject = xstrdup(stage->server.program);

    struct process_setup probe = stage_setup(stage, &plan->ready);
    probe.timeout = plan->ready_timeout ? plan->ready_timeout : stage->benchmark->timeout;
    if (!probe.timeout) probe.timeout = DEFAULT_READY_TIMEOUT;
    enum readiness readiness =
        server_await(&stage->server, plan, stage->workspace, probe, &stage->ready, stage->error);
    if (readiness == SERVER_LATE)
        return stage_fail(stage, FAILURE_TIMEOUT,
                          xformat("the server was not ready after %s: %s",
                                  format_time(probe.timeout).text, stage->error->text),
                          process_last_words(&stage->server));
    return readiness != SERVER_ERROR && stage_check_server(stage, "before it was ready");
}

static bool warm_server(struct stage *stage) {
    struct process_setup load = stage_setup(stage, &stage->benchmark->server.load);
    load.cpus = &stage->benchmark->cpus;
    if (!stage_run_hook(stage, "--load", load) || !stage_check_server(stage, "while it was loaded"))
        return false;
    for (size_t i = 0; i < stage->trial->client_warmups; i++)
        if (!stage_run_program(stage, false)) return false;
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
    readings_add(readings, METRIC_SERVER_CPU, cpu);
}

static bool run_client(struct stage *stage) {
    struct server_usage before = server_usage(&stage->server);
    const struct trial *trial = stage->trial;
    if (trial->on_client) trial->on_client(trial->client_context, true);
    if (!stage_run_program(stage, true)) return false;
    if (trial->on_client) trial->on_client(trial->client_context, false);
    struct server_usage after = server_usage(&stage->server);
    double idle = stage->benchmark->server.idle ? stage->benchmark->server.idle : DEFAULT_IDLE;
    bool skips = stage->trial->skip_idle || stage->benchmark->figures_only;
    if (!workspace_pause(stage->workspace, skips ? 0 : idle))
        return error_set(stage->error, "interrupted");
    struct server_usage rested = server_usage(&stage->server);
    if (!stage_check_server(stage, "after the client had run")) return false;

    reading_list *readings = &stage->outcome->readings;
    add_server_time(readings, before, after);
    readings_add(readings, METRIC_SERVER_PEAK_RSS, fmax(after.peak, rested.peak));
    readings_add(readings, METRIC_SERVER_IDLE_RSS, rested.resident);
    stage->outcome->server_processes = after.processes;
    return true;
}

bool stage_serve(struct stage *stage) {
    return start_server(stage) && warm_server(stage) && run_client(stage);
}
