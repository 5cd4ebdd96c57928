#include "trial/stage.h"

#include <string.h>

bool stage_has_server(const struct stage *stage) {
    return stage->benchmark->server.commands.count > 0;
}

struct process_setup stage_setup(const struct stage *stage, const struct command *command) {
    return (struct process_setup){.command = command,
                                  .placeholders = {stage->folder, stage->ready},
                                  .variables = &stage->plain_variables,
                                  .directory = stage->benchmark->directory};
}

bool stage_fail(struct stage *stage, enum failure_reason reason, char *detail, char *tail) {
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

bool stage_check_alive(struct stage *stage, struct process *process, const char *who,
                       const char *when) {
    if (!process->launcher || !process_poll(process, 0)) return true;
    if (!process_check_started(process, stage->error)) return false;
    enum failure_reason reason = FAILURE_EXIT;
    char *phrase = NULL;
    char *detail = process_failed(process, &reason, &phrase)
                       ? xformat("the %s %s %s", who, phrase, when)
                       : xformat("the %s exited %s; it must stay in the foreground", who, when);
    free(phrase);
    return stage_fail(stage, reason, detail, process_last_words(process));
}

bool stage_check_server(struct stage *stage, const char *when) {
    return stage_check_alive(stage, &stage->server, "server", when);
}

// A client often fails because its server is dying, and the server has the better story.
static void blame_server_if_dying(struct stage *stage, const char *when) {
    enum { DYING_MS = 100 };
    process_poll(&stage->server, DYING_MS);
    stage_check_server(stage, when);
}

bool stage_run_hook(struct stage *stage, const char *role, struct process_setup setup) {
    struct process *server = stage->server.launcher ? &stage->server : NULL;
    enum hook_outcome done =
        hook_run(&stage->hooks, stage->workspace, role, setup, server, stage->error);
    if (done != HOOK_FAILED) return done == HOOK_DONE;
    blame_server_if_dying(stage, "while it was loaded");
    const char *text = stage->error->text, *tail = strstr(text, ":\n");
    return stage_fail(stage, FAILURE_EXIT,
                      xstrndup(text, tail ? (size_t)(tail - text) : strlen(text)),
                      tail ? xstrdup(tail + 2) : NULL);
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
        return stage_fail(stage, reason, phrase, capture_tail(&program->err));
    }
    if (!measured) return true;

    char *tail = capture_tail(&program->err);
    capture_map(&program->out);
    capture_map(&program->err);
    struct error why;
    if (!readings_from_output(&outcome->readings, stage->benchmark, program->out.text,
                              program->err.text, &why))
        return stage_fail(stage, FAILURE_OUTPUT, xstrdup(why.text), tail);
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

bool stage_run_program(struct stage *stage, bool measured) {
    const struct benchmark_plan *benchmark = stage->benchmark;
    struct process_setup setup =
        stage_setup(stage, command_for(&benchmark->programs, stage->trial->variant->build));
    setup.input = stage->trial->input;
    setup.cpus = &benchmark->cpus;
    setup.timeout = benchmark->timeout;
    setup.discard_output = benchmark->output == OUTPUT_DISCARD;
    if (!stage_has_server(stage)) {
        setup.variables = &stage->subject_variables;
        setup.cgroup = stage->group.path;
    }
    struct process program, *server = stage_has_server(stage) ? &stage->server : NULL;
    bool ran = process_start(&program, stage->workspace, &setup, stage->error) &&
               process_wait(&program, stage->workspace, server, stage->error) &&
               stage_check_server(stage, "while the client ran") &&
               judge_program(stage, &program, measured);
    if (!server) string_set(&stage->outcome->subject, program.program);
    process_end(&program);
    return ran;
}
