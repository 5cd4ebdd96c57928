#include "growth/growth.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/racing.h"
#include "growth/follow.h"

#include <string.h>
#include <unistd.h>

static bool read_options(const struct arguments *arguments, struct growth_options *options,
                         struct error *error) {
    const char *limit = option_value(arguments, OPTION_FOR);
    *options = (struct growth_options){.unicode = style_for(STDERR_FILENO).unicode};
    return !limit ||
           (parse_time(limit, &options->limit, error) &&
            (options->limit > 0 || error_set(error, "the time must be above zero, such as 10m"))) ||
           option_blame(OPTION_FOR, error);
}

// It is the server that is followed, so its name suits the report better than its client's.
static bool read_program(struct racing *racing, struct error *error) {
    if (!racing_read_program(racing, error)) return false;
    struct benchmark_plan *benchmark = racing->plan.benchmarks.items;
    if (!benchmark->server.commands.count || option_value(racing->arguments, OPTION_BENCHMARK))
        return true;
    char *server = command_program(benchmark->server.commands.items);
    string_set(&benchmark->name, basename(server));
    free(server);
    return true;
}

static enum exit_status follow(struct racing *racing, struct growth_options options,
                               struct error *error) {
    struct race *race = race_new(&racing->plan, racing->result, error);
    if (!race) return STATUS_USAGE;
    enum exit_status status = growth_race(race, options, error);
    struct error later;
    bool clean = race_end(race, status == STATUS_DONE ? error : &later);
    return status == STATUS_DONE && !clean ? STATUS_FAILED : status;
}

static int growth(const struct arguments *arguments, struct error *error) {
    struct racing racing = racing_new(arguments);
    struct growth_options options;
    racing.plan.runs_once = true;
    racing.plan.keep_going = true;
    int status = STATUS_USAGE;
    if (following_check_installed(error) && read_options(arguments, &options, error) &&
        read_program(&racing, error) && racing_prepare(&racing, error))
        status = racing_report(&racing, follow(&racing, options, error), error);
    return racing_end(&racing, status);
}

const struct cli_command growth_command = {
    .name = "growth",
    .bit = FOR_GROWTH,
    .summary = "says why a program's or server's memory grows",
    .usages = {"[OPTIONS] -- PROGRAM [ARG...]"},
    .description =
        "Runs the program once, under `system` or each allocator of -a, and follows all its "
        "processes until they end, --for has passed, or Ctrl-C. It splits resident memory over "
        "time "
        "into live blocks, fragmentation, what the allocator retains, and what lies outside the "
        "heap. Then it names the part that grows, the call sites behind it, and what to do.\n\n"
        "It needs no rebuild and no root.",
    .examples =
        {
            {"Is it a leak or the allocator?", "gauntlet growth --for 10m -- ./app"},
            {"Would another allocator help?",
             "gauntlet growth -a system,jemalloc,gtmalloc --export-html growth.html -- ./app"},
            {"A server, under load from its client",
             "gauntlet growth --server 'redis-server --port 0 --unixsocket {dir}/s' \\\n"
             "      --ready 'redis-cli -s {dir}/s ping' \\\n"
             "      -- redis-benchmark -s {dir}/s -t set -r 1000000 -q"},
        },
    .run = growth,
};
