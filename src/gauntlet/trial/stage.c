#include "trial/stage.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

bool stage_has_server(const struct stage *stage) {
    return stage->benchmark->server.commands.count > 0;
}

struct process_setup stage_setup(const struct stage *stage, const struct command *command) {
    return (struct process_setup){.command = command,
                                  .placeholders = {stage->folder, stage->ready},
                                  .variables = &stage->plain_variables,
                                  .directory = stage->directory,
                                  .keep_tail = stage->trial->open_ended};
}

void stage_announce_subject(const struct stage *stage, pid_t launcher) {
    if (stage->trial->on_subject) stage->trial->on_subject(stage->trial->context, launcher);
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

struct meter_plan stage_meter_plan(const struct stage *stage) {
    const struct trial *trial = stage->trial;
    bool loses_children = trial->habits && trial->habits->loses_children;
    return (struct meter_plan){.pace = trial->watch_closely      ? WATCH_CLOSE
                                       : stage_has_server(stage) ? WATCH_PAIRED
                                                                 : WATCH_TIMED,
                               .counters = stage->benchmark->counters,
                               .seeks_lost_children = trial->watch_closely || loses_children};
}

static bool read_counters(struct stage *stage, const struct meter_mark *before,
                          const struct meter_mark *after) {
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (!counter_set_has(stage->benchmark->counters, counter)) continue;
        double count = counter_between(&before->counted, &after->counted, counter);
        if (isnan(count))
            return error_set(stage->error,
                             "--counters: the run was over before %s had its share of the "
                             "hardware; ask for fewer counters, or lengthen the run",
                             counter_name(counter));
        readings_add(&stage->outcome->readings, metric_of_counter(counter), count);
    }
    return true;
}

bool stage_read_subject(struct stage *stage, struct meter *meter, const struct meter_mark *before,
                        const struct meter_mark *after, struct cpu_usage *usage) {
    struct metered metered = meter_between(meter, before, after);
    *usage = metered.usage;
    stage->outcome->largest = meter->watch.largest;
    stage->outcome->cpu_unsure = metered.may_be_short;
    stage->outcome->moments = meter->watch.moments;
    meter->watch.moments = (moment_list){0};
    struct habits *habits = stage->trial->habits;
    if (habits) {
        habits->surveyed |= stage->trial->watch_closely;
        habits->loses_children |= metered.lost_children;
        habits->spreads_memory |= peak_is_notably_above(meter->watch.peak, meter->watch.largest);
    }
    return read_counters(stage, before, after);
}

static bool may_have_missed_peak(const struct stage *stage, double peak) {
    enum { ENOUGH_LOOKS = 20 }; // which miss at most a twentieth of a steady rise
    const struct tree_watch *watch = &stage->program_meter.watch;
    const struct habits *habits = stage->trial->habits;
    // The kernel's own peak leaves out the children that it discards, so only a look can see
    // theirs.
    bool rests_on_looks =
        watch->ignores_children || (habits && (habits->spreads_memory || habits->loses_children));
    return watch->pace == WATCH_TIMED &&
           ((rests_on_looks && watch->looks < ENOUGH_LOOKS) ||
            (peak_is_notably_above(watch->ceiling, peak) && watch->walks < ENOUGH_LOOKS));
}

static bool read_program(struct stage *stage) {
    struct outcome *outcome = stage->outcome;
    struct meter *meter = &stage->program_meter;
    const struct launch_report *report = &stage->program.report;
    struct meter_mark start = {0}, end = meter_mark_end(meter, report);
    struct cpu_usage usage = meter_between(meter, &start, &end).usage;
    double peak = meter_peak(meter, report->peak_rss);
    reading_list *readings = &outcome->readings;
    readings_add(readings, METRIC_WALL, report->wall);
    readings_add(readings, METRIC_USER, usage.user);
    readings_add(readings, METRIC_SYSTEM, usage.system);
    if (!benchmark_prints(stage->benchmark, METRIC_CPU))
        readings_add(readings, METRIC_CPU, usage.cpu);
    readings_add_resident(readings, METRIC_PEAK_RSS, peak, meter->watch.processes);
    readings_add(readings, METRIC_MINOR_FAULTS, usage.minor_faults);
    readings_add(readings, METRIC_MAJOR_FAULTS, usage.major_faults);
    if (stage_has_server(stage)) return true;

    if (!stage_read_subject(stage, meter, &start, &end, &usage)) return false;
    outcome->largest = fmax(outcome->largest, report->peak_rss);
    outcome->looks = meter->watch.looks;
    outcome->asleep = meter->watch.asleep;
    outcome->memory_unsure = may_have_missed_peak(stage, peak);
    return true;
}

static bool read_output(struct stage *stage) {
    struct process *program = &stage->program;
    const struct benchmark_plan *benchmark = stage->benchmark;
    bool searched = benchmark->figures.count || benchmark->expect.count;
    char *tail = capture_tail(&program->err);
    bool mapped = capture_map(&program->out, stage->error) &&
                  (!searched || capture_map(&program->err, stage->error));
    struct error why;
    if (mapped && !readings_from_output(&stage->outcome->readings, benchmark, program->out.text,
                                        program->err.text, &why))
        return stage_fail(stage, FAILURE_OUTPUT, xstrdup(why.text), tail);
    free(tail);
    stage->outcome->output = capture_take(&program->out);
    return mapped;
}

// A shell has its own statuses for a program that it could not start, or that a signal killed.
static bool may_ignore(const struct stage *stage, int status) {
    enum { CANNOT_EXECUTE = 126, NO_SIGNAL = 128 };
    bool from_shell = stage->benchmark->programs.items->in_shell && status >= CANNOT_EXECUTE &&
                      status != NO_SIGNAL && status < NO_SIGNAL + NSIG;
    return stage->benchmark->ignore_failure && !from_shell;
}

bool stage_judge_program(struct stage *stage, bool measured) {
    struct outcome *outcome = stage->outcome;
    struct process *program = &stage->program;
    const struct launch_report *report = &program->report;
    enum failure_reason reason;
    char *phrase;
    if (report->survivors) {
        outcome->survivors = report->survivors;
        memcpy(outcome->survivor, report->survivor, sizeof outcome->survivor);
    }
    bool failed = process_failed(program, &reason, &phrase);
    if (failed && reason == FAILURE_EXIT && may_ignore(stage, WEXITSTATUS(report->status))) {
        outcome->ignored_status = WEXITSTATUS(report->status);
        free(phrase);
    } else if (failed) {
        blame_server_if_dying(stage, "while the client ran");
        return stage_fail(stage, reason, phrase, capture_tail(&program->err));
    }
    return !measured || (read_output(stage) && read_program(stage));
}

bool stage_start_program(struct stage *stage, bool in_turns) {
    const struct benchmark_plan *benchmark = stage->benchmark;
    struct process_setup setup =
        stage_setup(stage, command_for(&benchmark->programs, stage->trial->variant->build));
    setup.input = stage->trial->input;
    setup.cpus = &benchmark->cpus;
    setup.timeout = benchmark->timeout;
    setup.discard_output = benchmark->output == OUTPUT_DISCARD;
    setup.held = in_turns;
    struct meter_plan plan = {.pace = WATCH_PAIRED};
    if (!stage_has_server(stage)) {
        setup.variables = &stage->subject_variables;
        setup.cgroup = stage->group.path;
        setup.await_all = stage->trial->open_ended;
        plan = stage_meter_plan(stage);
    }
    if (!meter_start(&stage->program_meter, plan, &stage->program, stage->workspace, setup,
                     stage->error))
        return false;
    if (!stage_has_server(stage)) stage_announce_subject(stage, stage->program.launcher);
    return true;
}

void stage_end_program(struct stage *stage) {
    if (!stage_has_server(stage)) {
        stage_announce_subject(stage, 0);
        string_set(&stage->outcome->subject, stage->program.program);
    }
    meter_end(&stage->program_meter);
    process_end(&stage->program);
}

bool stage_run_program(struct stage *stage, bool measured) {
    struct process *server = stage_has_server(stage) ? &stage->server : NULL;
    bool ran = stage_start_program(stage, false) &&
               process_wait(&stage->program, stage->workspace, server, stage->error) &&
               stage_check_server(stage, "while the client ran") &&
               stage_judge_program(stage, measured);
    stage_end_program(stage);
    return ran;
}
