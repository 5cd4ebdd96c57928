#include "blame/blame.h"
#include "cli/commands.h"
#include "cli/suite_plan.h"
#include "process/interrupt.h"

static bool refuse(const struct arguments *arguments, const enum option_id *options, size_t count,
                   const char *advice, struct error *error) {
    for (size_t i = 0; i < count; i++)
        if (option_value(arguments, options[i]))
            return error_set(error, "--%s %s", option_specs[options[i]].name, advice);
    return true;
}

static bool prepare_program(struct racing *racing, struct error *error) {
    static const enum option_id for_suites[] = {OPTION_QUICK, OPTION_FULL, OPTION_SET};
    return refuse(racing->arguments, for_suites, COUNT_OF(for_suites),
                  "is for a suite; name one with --suite", error) &&
           racing_read_program(racing, error) && racing_prepare(racing, error);
}

static bool prepare_suite(struct racing *racing, const char *suite, struct error *error) {
    const struct arguments *arguments = racing->arguments;
    if (arguments->operands.count)
        return error_set(error, "--suite takes the place of a program; leave out \"%s\"",
                         arguments->operands.items[0]);
    vector_each(option, &arguments->options) {
        unsigned commands = option_specs[option->id].commands;
        if (commands & FOR_COMPARE && !(commands & FOR_SUITE))
            return refuse(arguments, &option->id, 1,
                          "does not go with --suite; set it in a copy of the suite's file", error);
    }
    return racing_prepare_suite(racing, suite, error);
}

static enum exit_status race_and_explain(struct racing *racing, struct error *error) {
    struct race *race = race_new(&racing->plan, racing->result, error);
    if (!race) return STATUS_USAGE;
    enum exit_status status = race_run(race, error);
    if (status == STATUS_DONE && !interrupt_signal())
        status = blame_race(race, option_value(racing->arguments, OPTION_TIMER) != NULL, error);
    struct error later;
    bool clean = race_end(race, status == STATUS_DONE ? error : &later);
    return status == STATUS_DONE && !clean ? STATUS_FAILED : status;
}

static int blame(const struct arguments *arguments, struct error *error) {
    const char *suite = option_value(arguments, OPTION_SUITE);
    struct racing racing = racing_new(arguments);
    racing.plan.about_allocator = true;
    int status = STATUS_USAGE;
    if (blame_check_installed(error) &&
        (suite ? prepare_suite(&racing, suite, error) : prepare_program(&racing, error)))
        status = racing_report(&racing, race_and_explain(&racing, error), error);
    return racing_end(&racing, status);
}

const struct cli_command blame_command = {
    .name = "blame",
    .bit = FOR_BLAME,
    .summary = "explains a difference: is it really the allocator?",
    .usages = {"[OPTIONS] -- PROGRAM [ARG...]", "[OPTIONS] 'COMMAND' 'COMMAND'...",
               "[OPTIONS] --suite NAME|FILE.yaml"},
    .description =
        "Races the variants as `compare` does, and then explains each difference from separate, "
        "instrumented runs: how much is time in the allocator, in the kernel's faults and mapping "
        "calls, the placement of blocks, or something else. It also gives the most that a better "
        "allocator could save, and the call sites that allocate most.\n\n"
        "It needs no rebuild, root or hardware counters.",
    .examples =
        {
            {"Is another allocator worth trying?", "gauntlet blame -a system -- lua5.4 trees.lua"},
            {"Why one is faster, with plots and a flame graph",
             "gauntlet blame -a system,gtmalloc --export-html why.html -- ./app"},
            {"Two builds", "gauntlet blame -n old -n new old/app new/app"},
            {"An X server", "gauntlet blame --suite x11 --only 'popup|rect500' -a system,gtmalloc"},
        },
    .run = blame,
};
