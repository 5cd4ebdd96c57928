#include "base/units.h"
#include "trial/server.h"
#include "trial/stage.h"

#define DEFAULT_READY_TIMEOUT 30.0
#define DEFAULT_IDLE 0.5

static bool start_server(struct stage *stage) {
    const struct server_plan *plan = &stage->benchmark->server;
    struct process_setup setup =
        stage_setup(stage, command_for(&plan->commands, stage->trial->variant->build));
    setup.variables = &stage->subject_variables;
    setup.cgroup = stage->group.path;
    setup.cpus = &plan->cpus;
    setup.await_all = stage->trial->open_ended;
    if (!server_check_port_free(plan, stage->error) ||
        !meter_start(&stage->server_meter, stage_meter_plan(stage), &stage->server,
                     stage->workspace, setup, stage->error))
        return false;
    stage->outcome->subject = xstrdup(stage->server.program);
    stage_announce_subject(stage, stage->server.launcher);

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

// A client that runs for a fixed time asks less of a slower server, which then looks cheaper.
static void add_time_per_unit(struct stage *stage, double cpu) {
    reading_list *readings = &stage->outcome->readings;
    const struct figure_rule *rate = benchmark_rate(stage->benchmark);
    if (!rate) return;
    // The printed figures come first among the readings, in the order of their rules.
    double units = readings->items[rate - stage->benchmark->figures.items].value *
                   readings_get(readings, METRIC_WALL);
    if (units > 0) readings_add(readings, METRIC_SERVER_CPU_PER_UNIT, cpu / units);
}

static bool read_server(struct stage *stage, const struct meter_mark *before,
                        const struct meter_mark *after) {
    struct meter *meter = &stage->server_meter;
    struct cpu_usage usage;
    tree_watch_look_closely(&meter->watch);
    if (!stage_check_server(stage, "after the client had run") ||
        !stage_read_subject(stage, meter, before, after, &usage))
        return false;
    reading_list *readings = &stage->outcome->readings;
    const struct tree_watch *watch = &meter->watch;
    readings_add(readings, METRIC_SERVER_USER, usage.user);
    readings_add(readings, METRIC_SERVER_SYSTEM, usage.system);
    readings_add(readings, METRIC_SERVER_CPU, usage.cpu);
    add_time_per_unit(stage, usage.cpu);
    readings_add_resident(readings, METRIC_SERVER_PEAK_RSS, meter_peak(meter, watch->largest),
                          watch->processes);
    readings_add_resident(readings, METRIC_SERVER_IDLE_RSS, watch->tree.total, watch->processes);
    return true;
}

static bool run_client(struct stage *stage) {
    struct meter_mark before = meter_mark_now(&stage->server_meter);
    const struct trial *trial = stage->trial;
    if (trial->on_client) trial->on_client(trial->context, true);
    if (!stage_run_program(stage, true)) return false;
    if (trial->on_client) trial->on_client(trial->context, false);
    struct meter_mark after = meter_mark_now(&stage->server_meter);
    double idle = stage->benchmark->server.idle ? stage->benchmark->server.idle : DEFAULT_IDLE;
    bool skips = stage->trial->skip_idle || stage->benchmark->figures_only;
    if (!workspace_pause(stage->workspace, skips ? 0 : idle))
        return error_set(stage->error, "interrupted");
    return read_server(stage, &before, &after);
}

bool stage_serve(struct stage *stage) {
    return start_server(stage) && warm_server(stage) && run_client(stage);
}
