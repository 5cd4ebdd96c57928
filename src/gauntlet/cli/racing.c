#include "cli/racing.h"

#include "base/text.h"
#include "cli/judging.h"
#include "cli/planning.h"
#include "cli/revisions.h"
#include "cli/sweep.h"
#include "model/merge.h"
#include "process/interrupt.h"
#include "race/turns.h"
#include "trial/cgroup.h"

#include <signal.h>

struct racing racing_new(const struct arguments *arguments) {
    return (struct racing){.arguments = arguments, .result = result_new()};
}

int racing_end(struct racing *racing, int status) {
    race_plan_free(&racing->plan);
    result_free(racing->result);
    checkpoint_free(&racing->checkpoint);
    return interrupt_signal()     ? 128 + interrupt_signal()
           : racing->build_failed ? STATUS_FAILED
                                  : status;
}

static bool check_selected(const struct racing *racing, const char *name, struct error *error) {
    const char *only = option_value(racing->arguments, OPTION_ONLY);
    regex_t pattern;
    if (!only) return true;
    if (!pattern_compile(&pattern, only, error)) return option_blame(OPTION_ONLY, error);
    bool selected = pattern_search(&pattern, (struct slice){name, strlen(name)}, NULL);
    regfree(&pattern);
    return selected || error_set(error, "--only %s leaves out the one benchmark, %s", only, name);
}

bool racing_read_program(struct racing *racing, struct error *error) {
    if (!read_benchmarks(racing->arguments, &racing->plan, error)) return false;
    struct benchmark_plan *benchmark = racing->plan.benchmarks.items;
    if (benchmark->figures.count)
        string_set(&racing->result->criteria.main_metric, benchmark->figures.items->metric);
    // A sweep selects among its benchmarks once it has named them.
    return facts_count(&benchmark->parameters) || check_selected(racing, benchmark->name, error);
}

// The criteria are checked against a result that has the race's names and made-up samples.
static void add_names(struct result *names, const struct race_plan *plan,
                      const struct benchmark_plan *benchmark, const struct memory_limit *limit) {
    vector_each(variant, &plan->variants) {
        reading_list readings = readings_foreseen(benchmark, limit != NULL);
        vector_each(reading, &readings) {
            char *name =
                limited_name(reading->benchmark ? reading->benchmark : benchmark->name, limit);
            series_add(result_series(names, name, variant->name, reading->metric, reading->unit,
                                     reading->better),
                       1, 0);
            free(name);
        }
        vector_free(&readings);
    }
}

static bool check_criteria(const struct racing *racing, struct error *error) {
    const struct race_plan *plan = &racing->plan;
    struct result *names = result_new();
    vector_each(benchmark, &plan->benchmarks) {
        if (!plan->limits.sizes.count) add_names(names, plan, benchmark, NULL);
        vector_each(limit, &plan->limits.sizes) add_names(names, plan, benchmark, limit);
    }
    struct criteria own = names->criteria;
    names->criteria = racing->result->criteria;
    bool valid = check_criteria_against(racing->arguments, names, error);
    names->criteria = own;
    result_free(names);
    return valid;
}

static void save_rounds(void *context) {
    struct racing *racing = context;
    checkpoint_save(&racing->checkpoint, racing->result);
}

static bool prepare_exports(struct racing *racing, struct error *error) {
    if (!read_presentation(racing->arguments, &racing->presentation, error)) return false;
    racing->checkpoint =
        checkpoint_for(&racing->presentation, option_value(racing->arguments, OPTION_LABEL));
    racing->plan.on_round = save_rounds;
    racing->plan.context = racing;
    return true;
}

bool racing_prepare(struct racing *racing, struct error *error) {
    const struct arguments *arguments = racing->arguments;
    racing->result->invocation = invocation_of(arguments);
    return read_race_options(arguments, &racing->plan, error) &&
           read_revisions(arguments, &racing->plan, error) &&
           read_variants(arguments, &racing->plan, error) &&
           arrange_sweep(arguments, &racing->plan, error) &&
           read_criteria(arguments, &racing->result->criteria, error) &&
           check_criteria(racing, error) && prepare_exports(racing, error) &&
           turns_check_plan(&racing->plan, error) &&
           cgroup_acquire(&racing->plan.limits, arguments->argv, error) &&
           prepare_revisions(racing, error);
}

int racing_report(struct racing *racing, enum exit_status status, struct error *error) {
    if (status == STATUS_DONE) error->text[0] = '\0';
    const char *label = option_value(racing->arguments, OPTION_LABEL);
    if (label) racing->result = result_labelled(racing->result, label);

    const struct result *result = racing->result;
    enum exit_status shown = STATUS_DONE;
    signal(SIGPIPE, SIG_IGN); // a reader that has gone must not cost the exports
    if (result->series.count || result->failures.count || result->tuning.tried.count ||
        result->growth.count)
        shown = present(result, &racing->presentation);
    else if (status == STATUS_DONE)
        error_format(error, "interrupted before the first whole round; there is nothing to report");
    if (shown != STATUS_USAGE) checkpoint_discard(&racing->checkpoint);
    return (int)(status == STATUS_DONE || shown == STATUS_USAGE ? shown : status);
}
