#include "base/text.h"
#include "cli/commands.h"
#include "cli/suite_plan.h"
#include "process/install.h"
#include "race/race.h"
#include "suite/catalog.h"

#include <stdio.h>

static bool describe_suite(const char *name, struct error *error) {
    struct suite suite = {0};
    char *path = catalog_find(name, error);
    bool read = path && suite_read(path, MODE_DEFAULT, &(struct facts){0}, &suite, error);
    if (read) printf("%-9s %s\n", name, suite.description ? suite.description : "");
    suite_free(&suite);
    free(path);
    return read;
}

static bool list_suites(struct error *error) {
    string_list names = catalog_names();
    char *folder = install_path(SUITES_PART);
    bool listed = names.count || error_set(error, "%s has no suites; install again", folder);
    vector_each(name, &names) listed = listed && describe_suite(*name, error);
    if (listed) printf("\nEach is a file to copy and change, in %s.\n", folder);
    free(folder);
    string_list_free(&names);
    return listed;
}

static void print_field(const char *text, char end) {
    char *printable = text_printable(text ? text : "");
    printf("%s%c", printable, end);
    free(printable);
}

static bool list_benchmarks(const struct arguments *arguments, const char *operand,
                            struct error *error) {
    struct suite suite;
    bool read = read_suite(arguments, operand, &suite, error);
    for (size_t i = 0; read && i < suite.benchmarks.count; i++) {
        const struct suite_benchmark *benchmark = &suite.benchmarks.items[i];
        print_field(benchmark->plan.name, '\t');
        print_field(benchmark->alias, '\t');
        print_field(benchmark->plan.programs.items->text, '\n');
    }
    suite_free(&suite);
    return read;
}

static int race_suite(const struct arguments *arguments, const char *operand, struct error *error) {
    struct racing racing = racing_new(arguments);
    int status = STATUS_USAGE;
    if (racing_prepare_suite(&racing, operand, error))
        status = racing_report(&racing, race_plan_run(&racing.plan, racing.result, error), error);
    return racing_end(&racing, status);
}

static int suite(const struct arguments *arguments, struct error *error) {
    char *const *operands = arguments->operands.items;
    if (arguments->operands.count > 1) {
        error_format(error, "\"%s\" is a second suite; run one at a time", operands[1]);
        return STATUS_USAGE;
    }
    if (!arguments->operands.count) return list_suites(error) ? STATUS_DONE : STATUS_USAGE;
    if (option_value(arguments, OPTION_LIST))
        return list_benchmarks(arguments, *operands, error) ? STATUS_DONE : STATUS_USAGE;
    return race_suite(arguments, *operands, error);
}

const struct cli_command suite_command = {
    .name = "suite",
    .bit = FOR_SUITE,
    .summary = "races a set of benchmarks, built in or from a YAML file",
    .usages = {"[OPTIONS] NAME|FILE.yaml"},
    .description = "Races every benchmark of a suite under each variant until verdicts are "
                   "possible, and first says how long that will take. With no name, lists the "
                   "suites that are built in; each is a file to copy. Options override the file.",
    .examples =
        {
            {"A first look at six real programs",
             "gauntlet suite programs --quick -a system,gtmalloc"},
            {"An X server, on tests chosen by x11perf's names",
             "gauntlet suite x11 --only 'popup|circulate' --pin 0 --pin-server 1"},
            {"Two builds of the suite's server",
             "gauntlet suite x11 --server old/Xvfb --server new/Xvfb"},
            {"This kernel's process table, for `gauntlet report` to compare with another's",
             "gauntlet suite process --label 6.12 --export-json 6.12-boot1.json"},
        },
    .run = suite,
};
