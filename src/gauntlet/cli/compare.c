#include "cli/commands.h"
#include "cli/racing.h"
#include "race/sequence.h"

static int compare(const struct arguments *arguments, struct error *error) {
    struct racing racing = racing_new(arguments);
    int status = STATUS_USAGE;
    if (racing_read_program(&racing, error) && racing_prepare(&racing, error))
        status =
            racing_report(&racing, race_in_sequence(&racing.plan, racing.result, error), error);
    return racing_end(&racing, status);
}

const struct cli_command compare_command = {
    .name = "compare",
    .bit = FOR_COMPARE,
    .summary = "races one program under several allocators, or several commands",
    .usages = {"[OPTIONS] -- PROGRAM [ARG...]", "[OPTIONS] 'COMMAND' 'COMMAND'..."},
    .description = "Runs one program under each allocator that was found, or several commands "
                   "such as two builds, in shuffled rounds until the verdicts are clear. An "
                   "untimed run first proves that each allocator really serves the program.\n\n"
                   "In any command, {dir} is a fresh folder for each sample. Patterns are POSIX "
                   "extended.",
    .examples =
        {
            {"Every allocator on this machine", "gauntlet compare -- lua5.4 trees.lua"},
            {"Two tunings of one allocator",
             "gauntlet compare -a system,huge=system \\\n"
             "      --env huge:GLIBC_TUNABLES=glibc.malloc.hugetlb=1 -- ./app"},
            {"Two builds", "gauntlet compare -n old -n new old/app new/app"},
            {"Two git revisions, failing if the second is over 3% slower",
             "gauntlet compare --git main,HEAD --build make --fail-above 3% -- ./app"},
            {"A server, by the rate that its client prints",
             "gauntlet compare --server 'redis-server --port 0 --unixsocket {dir}/s' \\\n"
             "      --ready 'redis-cli -s {dir}/s ping' --rate 'set=([0-9.]+) requests' \\\n"
             "      -- redis-benchmark -s {dir}/s -t set -q"},
            {"Short of memory", "gauntlet compare --memory 16M,32M,64M -- ngspice -b chain.cir"},
        },
    .run = compare,
};
