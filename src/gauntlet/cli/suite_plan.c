#include "cli/suite_plan.h"

#include "base/text.h"
#include "base/units.h"
#include "cli/planning.h"
#include "cli/suite_variants.h"
#include "process/workspace.h"
#include "race/progress.h"
#include "suite/calibrate.h"
#include "suite/catalog.h"
#include "suite/select.h"
#include "trial/readings.h"

#include <stdio.h>

enum { MOST_QUICK_RUNS = 3, LONG_WAIT_SECONDS = 30 };

static enum suite_mode mode_of(const struct arguments *arguments) {
    return option_value(arguments, OPTION_QUICK)  ? MODE_QUICK
           : option_value(arguments, OPTION_FULL) ? MODE_FULL
                                                  : MODE_DEFAULT;
}

static bool read_overrides(const struct arguments *arguments, struct facts *overrides,
                           struct error *error) {
    vector_each(option, &arguments->options) {
        if (option->id != OPTION_SET) continue;
        size_t length = strcspn(option->value, "=");
        char *name = xstrndup(option->value, length);
        bool valid = option->value[length] && is_variable_name(name);
        if (valid) facts_set(overrides, name, option->value + length + 1);
        free(name);
        if (!valid) return error_set(error, "--set: \"%s\" is not NAME=VALUE", option->value);
    }
    return true;
}

bool read_suite(const struct arguments *arguments, const char *operand, struct suite *suite,
                struct error *error) {
    *suite = (struct suite){0};
    if (option_value(arguments, OPTION_QUICK) && option_value(arguments, OPTION_FULL))
        return error_set(error, "--quick and --full exclude each other; give one");
    struct facts overrides = {0};
    size_t beyond = 0;
    char *path = catalog_find(operand, error);
    bool read = path && read_overrides(arguments, &overrides, error) &&
                suite_read(path, mode_of(arguments), &overrides, suite, error) &&
                suite_select(suite, mode_of(arguments), option_value(arguments, OPTION_ONLY),
                             &beyond, error);
    if (read && beyond) fprintf(stderr, "With --full, --only would match %zu more.\n", beyond);
    facts_free(&overrides);
    free(path);
    return read;
}

// A --server of one word is another build of the suite's server, and gets its arguments.
static void lend_arguments(const struct command *original, command_list *servers) {
    vector_each(server, servers) {
        if (server->words.count > 1 || original->in_shell) continue;
        for (size_t i = 1; i < original->words.count; i++)
            string_list_add(&server->words, original->words.items[i]);
    }
}

static bool apply_options(const struct arguments *arguments, struct suite_benchmark *benchmark,
                          struct error *error) {
    struct server_plan *server = &benchmark->plan.server;
    command_list original = {0};
    if (option_value(arguments, OPTION_SERVER)) {
        original = server->commands;
        server->commands = (command_list){0};
        facts_free(&benchmark->server_packages);
    }
    // Every sign of readiness must hold, and the suite's may not suit the user's server.
    if (option_value(arguments, OPTION_READY) || option_value(arguments, OPTION_READY_PORT) ||
        option_value(arguments, OPTION_READY_LINE)) {
        command_free(&server->ready);
        server->ready_port = 0;
        if (!command_mentions(benchmark->plan.programs.items, "{ready}"))
            string_set(&server->ready_line, NULL);
    }
    bool applied = read_benchmark_options(arguments, &benchmark->plan, error) &&
                   benchmark_plan_check(&benchmark->plan, error);
    if (original.count) lend_arguments(original.items, &server->commands);
    command_list_free(&original);
    return applied;
}

static bool has_figure(const struct suite *suite, const char *metric) {
    vector_each(benchmark, &suite->benchmarks) {
        vector_each(rule, &benchmark->plan.figures)
            if (text_equal(rule->metric, metric)) return true;
    }
    return false;
}

// The file's choice, unless --only has left none of the benchmarks that print it.
static void choose_main_metric(struct suite *suite) {
    char **metric = &suite->criteria.main_metric;
    if (*metric && (metric_is_built_in(*metric) || has_figure(suite, *metric))) return;
    const struct benchmark_plan *first = &suite->benchmarks.items->plan;
    string_set(metric, first->figures.count ? first->figures.items->metric : NULL);
}

// Moves the benchmarks' plans and the criteria out of the suite.
static void fill_plan(struct racing *racing, struct suite *suite) {
    struct race_plan *plan = &racing->plan;
    bool quick = mode_of(racing->arguments) == MODE_QUICK;
    plan->runs = quick && (!suite->runs || suite->runs > MOST_QUICK_RUNS) ? 1 : suite->runs;
    plan->warmup = quick ? 0 : suite->warmup;
    plan->budget = suite->budget;
    plan->keep_going = suite->keep_going;
    plan->announce = !quick;

    choose_main_metric(suite);
    criteria_free(&racing->result->criteria);
    racing->result->criteria = suite->criteria;
    suite->criteria = (struct criteria){0};
    vector_each(benchmark, &suite->benchmarks) {
        vector_push(&plan->benchmarks, benchmark->plan);
        benchmark->plan = (struct benchmark_plan){0};
    }
}

static const struct variant_plan *baseline_of(const struct racing *racing) {
    vector_each(variant, &racing->plan.variants) {
        if (text_equal(variant->name, racing->result->criteria.baseline)) return variant;
    }
    return racing->plan.variants.items;
}

// Sets *keep unless the benchmark is to be left out. Any other failure is left for the race to
// meet, which reports it in full.
static bool calibrate_one(struct racing *racing, struct benchmark_plan *plan,
                          const struct suite_benchmark *given, bool *keep, struct error *error) {
    struct error why;
    enum calibration outcome = calibrate(plan, baseline_of(racing), given->calibrate, &why);
    if (outcome == CALIBRATION_ERROR || (outcome == CALIBRATION_FLAT && !given->optional))
        return error_set(error, "%s: %s", plan->name, why.text);
    *keep = outcome == CALIBRATED || !given->optional || racing->plan.benchmarks.count == 1;
    if (!*keep)
        result_warn(racing->result, "left-out", "%s was left out: it %s.", plan->name, why.text);
    return true;
}

static void warn_of_wait(const struct racing *racing, double seconds_each) {
    double seconds = seconds_each * (double)racing->plan.benchmarks.count;
    if (seconds > LONG_WAIT_SECONDS)
        fprintf(stderr, "Fixing their repetitions first will take about %s.\n",
                format_duration(seconds).text);
}

static bool calibrate_all(struct racing *racing, const struct suite *suite, struct error *error) {
    struct race_plan *plan = &racing->plan;
    struct progress progress = progress_new(true);
    double start = clock_now();
    size_t kept = 0;
    bool going = true;
    for (size_t i = 0; i < plan->benchmarks.count; i++) {
        struct benchmark_plan *benchmark = &plan->benchmarks.items[i];
        bool keep = true;
        if (going && needs_calibration(benchmark)) {
            progress_draw(&progress, benchmark->name, (double)i / (double)plan->benchmarks.count,
                          "fixing the repetitions");
            going = calibrate_one(racing, benchmark, &suite->benchmarks.items[i], &keep, error);
            progress_clear(&progress);
            if (going && i == 0) warn_of_wait(racing, clock_now() - start);
        }
        if (keep)
            plan->benchmarks.items[kept++] = *benchmark;
        else
            benchmark_plan_free(benchmark);
    }
    plan->benchmarks.count = kept;
    if (kept) plan->benchmarks.items->skip_proof = false;
    return going && (kept || error_set(error, "none of the benchmarks can run here"));
}

static void introduce(const struct racing *racing) {
    const struct race_plan *plan = &racing->plan;
    if (!plan->announce) return;
    char *names = variant_names(plan), *printable = text_printable(names);
    fprintf(stderr, "%zu benchmark%s under %s. A trial run of each will tell how long it takes.\n",
            plan->benchmarks.count, plan->benchmarks.count == 1 ? "" : "s", printable);
    free(printable);
    free(names);
}

bool racing_prepare_suite(struct racing *racing, const char *operand, struct error *error) {
    struct suite suite;
    bool prepared = read_suite(racing->arguments, operand, &suite, error);
    vector_each(benchmark, &suite.benchmarks) {
        prepared = prepared && apply_options(racing->arguments, benchmark, error);
    }
    prepared = prepared && suite_check_programs(&suite, error);
    if (prepared) fill_plan(racing, &suite);
    prepared = prepared && racing_prepare_variants(racing, &suite, error);
    if (prepared) introduce(racing);
    prepared = prepared && calibrate_all(racing, &suite, error);
    suite_free(&suite);
    return prepared;
}
