#include "suite/calibrate.h"

#include "base/text.h"
#include "process/interrupt.h"
#include "race/race.h"
#include "suite/suite.h"

#include <math.h>

#define MOST_REPS 1e9

bool needs_calibration(const struct benchmark_plan *benchmark) {
    vector_each(program, &benchmark->programs) {
        if (command_mentions(program, REPS_PLACEHOLDER)) return true;
    }
    return false;
}

static char *with_count(const char *text, double reps) {
    struct buffer filled = {0};
    for (const char *found; (found = strstr(text, REPS_PLACEHOLDER));) {
        buffer_printf(&filled, "%.*s%.0f", (int)(found - text), text, reps);
        text = found + strlen(REPS_PLACEHOLDER);
    }
    buffer_puts(&filled, text);
    return buffer_take(&filled);
}

static command_list programs_with_count(const command_list *programs, double reps) {
    command_list filled = {0};
    vector_each(program, programs) {
        struct command command = {.text = with_count(program->text, reps),
                                  .in_shell = program->in_shell};
        vector_each(word, &program->words) vector_push(&command.words, with_count(*word, reps));
        vector_push(&filled, command);
    }
    return filled;
}

static enum calibration read_wall(const struct result *result, double *wall, struct error *error) {
    if (result->failures.count) {
        const struct failure *failure = result->failures.items;
        error_format(error, "%s", failure->detail ? failure->detail : "failed");
        return CALIBRATION_FAILED;
    }
    vector_each(series, &result->series) {
        if (!text_equal((*series)->metric, "wall")) continue;
        *wall = series_median(*series);
        return CALIBRATED;
    }
    error_format(error, "interrupted");
    return CALIBRATION_ERROR;
}

// A race of one run, on borrowed copies of the plans.
static enum calibration time_run(struct benchmark_plan benchmark, struct variant_plan variant,
                                 double reps, double *wall, struct error *error) {
    benchmark.programs = programs_with_count(&benchmark.programs, reps);
    if (benchmark.figures_only) benchmark.figures.count = 0; // they may have the runner's names
    benchmark.figures_only = false;
    benchmark.skip_proof = true;
    benchmark.server.idle = 1e-3;
    struct race_plan plan = {.benchmarks = {.items = &benchmark, .count = 1},
                             .variants = {.items = &variant, .count = 1},
                             .runs = 1,
                             .silent = true};
    struct result *result = result_new();
    enum exit_status status = race_plan_run(&plan, result, error);
    enum calibration outcome = status == STATUS_DONE     ? read_wall(result, wall, error)
                               : status == STATUS_FAILED ? CALIBRATION_FAILED
                                                         : CALIBRATION_ERROR;
    result_free(result);
    command_list_free(&benchmark.programs);
    return interrupt_signal() ? CALIBRATION_ERROR : outcome;
}

// The shortest run is taken for the fixed cost. The count grows until the rest is long
// enough to scale from, by steps that cannot overshoot more than tenfold.
static enum calibration search(const struct benchmark_plan *benchmark,
                               const struct variant_plan *variant, double seconds, double *reps,
                               struct error *error) {
    double fixed = INFINITY, wall = 0;
    for (double count = 1; count < MOST_REPS;) {
        enum calibration outcome = time_run(*benchmark, *variant, count, &wall, error);
        if (outcome != CALIBRATED) return outcome;
        fixed = fmin(fixed, wall);
        double work = wall - fixed;
        if (work >= seconds / 5 || wall >= seconds) {
            *reps = wall >= seconds && work <= 0 ? count : count * fmax(seconds - fixed, 0) / work;
            *reps = fmin(fmax(round(*reps), 1), MOST_REPS);
            return CALIBRATED;
        }
        double by_work = work > 0 ? seconds / 2 / work : INFINITY;
        count = ceil(count * fmin(by_work, 10 * seconds / wall));
    }
    error_format(error, "takes no longer as " REPS_PLACEHOLDER " grows; check its command");
    return CALIBRATION_FLAT;
}

enum calibration calibrate(struct benchmark_plan *benchmark, const struct variant_plan *variant,
                           double seconds, struct error *error) {
    double reps = 1;
    enum calibration outcome = search(benchmark, variant, seconds, &reps, error);
    command_list programs = programs_with_count(&benchmark->programs, reps);
    command_list_free(&benchmark->programs);
    benchmark->programs = programs;
    return outcome;
}
