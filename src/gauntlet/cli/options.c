#include "cli/options.h"

#include <stddef.h>

enum {
    GIVEN_WORK = FOR_COMPARE | FOR_BLAME | FOR_TUNE, // the work is stated on the command line
    RACING = GIVEN_WORK | FOR_SUITE,
    JUDGING = RACING | FOR_REPORT,
    EVERY = JUDGING | FOR_GROWTH | FOR_RUN | FOR_ALLOCATORS,
};

static const char suites[] = "Suites", search[] = "The search", variants[] = "Variants",
                  sweeps[] = "Sweeps", rounds[] = "Rounds", hooks[] = "Commands around a run",
                  output[] = "The program's output", servers[] = "Servers",
                  limits[] = "Memory limits", verdicts[] = "Verdicts", reports[] = "Reports",
                  general[] = "Options";

const struct option_spec option_specs[OPTION_COUNT] = {
    [OPTION_SUITE] = {suites, FOR_BLAME, 0, "suite", "NAME|FILE",
                      "Explains each benchmark of a suite, in place of a program."},
    [OPTION_QUICK] = {suites, FOR_SUITE | FOR_BLAME, 0, "quick", NULL,
                      "Runs less, for ratios in seconds and no verdicts."},
    [OPTION_FULL] = {suites, FOR_SUITE | FOR_BLAME, 0, "full", NULL, "Runs every benchmark."},
    [OPTION_SET] = {suites, FOR_SUITE | FOR_BLAME, 0, "set", "NAME=VALUE",
                    "Replaces a variable of the suite file. Repeatable."},
    [OPTION_LIST] = {suites, FOR_SUITE, 0, "list", NULL,
                     "Checks the file, and prints the name, alias and command of each benchmark "
                     "that would run."},

    [OPTION_KEEP] = {search, FOR_TUNE, 0, "keep", "METRIC=PERCENT",
                     "How much worse another metric may get (default: peak-rss=10%, or wall=5% if "
                     "the main metric is of memory). Repeatable."},
    [OPTION_CANDIDATES] = {search, FOR_TUNE, 0, "candidates", "FILE",
                           "More settings to try, in YAML. Repeatable."},

    [OPTION_ALLOCATOR] = {variants, RACING | FOR_GROWTH, 'a', "allocator", "LIST",
                          "Allocators to race, the baseline first: names from `gauntlet "
                          "allocators`, NAME=PATH or NAME=ALLOCATOR. Comma-separated or repeated."},
    [OPTION_GIT] = {variants, FOR_COMPARE | FOR_BLAME | FOR_SUITE, 0, "git", "REVISIONS",
                    "Git revisions to race, each in a private copy, such as main,HEAD. A dot is "
                    "the working tree as it stands."},
    [OPTION_BUILD] = {variants, FOR_COMPARE | FOR_BLAME | FOR_SUITE, 0, "build", "COMMAND",
                      "Builds each revision, once, through a shell."},
    [OPTION_COMMAND_NAME] = {variants, RACING | FOR_GROWTH, 'n', "command-name", "NAME",
                             "Names the commands or servers, in order."},
    [OPTION_ENV] = {variants, RACING | FOR_GROWTH, 0, "env", "VARIANT:VAR=VALUE",
                    "Sets a variable for one variant. Repeatable."},
    [OPTION_BENCHMARK] = {variants, GIVEN_WORK | FOR_GROWTH, 0, "benchmark", "NAME",
                          "Names the benchmark (default: the program's base name)."},

    [OPTION_PARAMETER_LIST] = {sweeps, FOR_COMPARE, 'L', "parameter-list", "NAME A,B,C",
                               "Races each value in place of {NAME} in the commands, hooks and "
                               "settings. Each combination "
                               "is a benchmark or, with only one variant, a variant. Repeatable."},
    [OPTION_PARAMETER_SCAN] = {sweeps, FOR_COMPARE, 'P', "parameter-scan", "NAME MIN MAX",
                               "Likewise, for the numbers from MIN to MAX."},
    [OPTION_PARAMETER_STEP] = {sweeps, FOR_COMPARE, 'D', "parameter-step-size", "STEP",
                               "The step of -P (default: 1)."},

    [OPTION_RUNS] = {rounds, RACING, 'r', "runs", "N",
                     "Runs exactly N rounds (default: until the verdicts are clear)."},
    [OPTION_WARMUP] = {rounds, RACING, 'w', "warmup", "N",
                       "Untimed runs of each variant first; with a server, of the client against "
                       "each fresh server."},
    [OPTION_BUDGET] = {rounds, RACING, 0, "budget", "TIME",
                       "The most time to spend on each benchmark (default: 60s)."},
    [OPTION_TURNS] = {rounds, RACING, 0, "turns", NULL,
                      "Starts the variants together and runs them in turns of 20 ms, which cancels "
                      "most noise. For programs that compute, and share no file or port."},
    [OPTION_NO_TURNS] = {rounds, RACING, 0, "no-turns", NULL,
                         "Runs the variants one after another, whatever a suite says."},
    [OPTION_FOR] =
        {rounds, FOR_GROWTH, 0, "for", "TIME",
         "Ends each run after this time, such as 10m (default: when it ends, or at Ctrl-C)."},
    [OPTION_TIMEOUT] = {rounds, RACING | FOR_GROWTH, 0, "timeout", "TIME",
                        "Fails a run that takes longer. Hooks and --load have no limit."},
    [OPTION_KEEP_GOING] = {rounds, RACING, 0, "keep-going", NULL,
                           "Goes on with the other variants after one fails."},
    [OPTION_IGNORE_FAILURE] =
        {rounds, RACING, 'i', "ignore-failure", NULL,
         "Counts a run that exits non-zero as a sample. A signal is still a failure."},
    [OPTION_SEED] = {rounds, RACING, 0, "seed", "N", "Repeats the order of an earlier race."},
    [OPTION_PIN] = {rounds, RACING | FOR_GROWTH, 0, "pin", "CPUS",
                    "Keeps the program on these CPUs, such as 1 or 0,2-3."},
    [OPTION_COUNTERS] = {rounds, RACING, 0, "counters", "LIST",
                         "More metrics, from perf_event_open: instructions, cycles, cache-misses, "
                         "branch-misses, context-switches, task-clock."},
    [OPTION_TIMER] = {rounds, FOR_BLAME, 0, "timer", NULL,
                      "Samples with a timer even where perf_event_open is allowed."},

    [OPTION_SETUP] = {hooks, GIVEN_WORK | FOR_GROWTH, 's', "setup", "COMMAND",
                      "Runs once, before all runs."},
    [OPTION_PREPARE] = {hooks, GIVEN_WORK | FOR_GROWTH, 'p', "prepare", "COMMAND",
                        "Runs before each run, and before its server starts. Give one, or one for "
                        "each command."},
    [OPTION_CONCLUDE] = {hooks, GIVEN_WORK | FOR_GROWTH, 'C', "conclude", "COMMAND",
                         "Runs after each run. Give one, or one for each command."},
    [OPTION_CLEANUP] = {hooks, GIVEN_WORK | FOR_GROWTH, 'c', "cleanup", "COMMAND",
                        "Runs once, after all runs, even if they fail."},
    [OPTION_INPUT] = {hooks, GIVEN_WORK | FOR_GROWTH, 0, "input", "FILE",
                      "The program's standard input (default: null, which is empty)."},
    [OPTION_SHELL] = {hooks, GIVEN_WORK | FOR_GROWTH, 'S', "shell", "SHELL",
                      "Runs the commands through this shell, such as sh (default: none)."},
    [OPTION_NO_SHELL] = {hooks, GIVEN_WORK | FOR_GROWTH, 'N', "no-shell", NULL,
                         "The default; accepted as in hyperfine."},

    [OPTION_METRIC] = {output, GIVEN_WORK, 0, "metric", "NAME[UNIT]=REGEX",
                       "A figure that the program prints, where lower is better: the first group "
                       "of the last match. The unit is optional, as in p99[ms]. The first --metric "
                       "or --rate is the main metric."},
    [OPTION_RATE] = {output, GIVEN_WORK, 0, "rate", "NAME[UNIT]=REGEX",
                     "Likewise, where higher is better. The default unit is 1/s."},
    [OPTION_EXPECT] = {output, GIVEN_WORK, 0, "expect", "REGEX",
                       "Text that every run must print. Repeatable."},
    [OPTION_OUTPUT] =
        {output, JUDGING, 0, "output", "POLICY",
         "What output that differs from the baseline's means: warn (the default; it also stops the "
         "gate), same (a failure), free (nothing) or discard (it is not even kept)."},
    [OPTION_SAME_OUTPUT] = {output, RACING, 0, "same-output", NULL,
                            "Output that differs from the baseline's is a failure, not a warning."},
    [OPTION_IGNORE_LINES] = {output, RACING, 0, "ignore-lines", "REGEX",
                             "Lines to leave out when outputs are compared. Repeatable."},
    [OPTION_DISCARD_OUTPUT] = {output, GIVEN_WORK | FOR_GROWTH, 0, "discard-output", NULL,
                               "Sends standard output to /dev/null, uncompared."},

    [OPTION_SERVER] = {servers, RACING | FOR_GROWTH, 0, "server", "COMMAND",
                       "Applies the variants to this server, started afresh for each sample; the "
                       "program is its client. Repeat it to compare builds."},
    [OPTION_READY] = {servers, RACING | FOR_GROWTH, 0, "ready", "COMMAND",
                      "The server is ready when this command succeeds."},
    [OPTION_READY_PORT] = {servers, RACING | FOR_GROWTH, 0, "ready-port", "N",
                           "It is ready when this loopback port accepts a connection."},
    [OPTION_READY_LINE] = {servers, RACING | FOR_GROWTH, 0, "ready-line", "REGEX",
                           "It is ready when it prints such a line. The first group becomes "
                           "{ready} in the client's command."},
    [OPTION_READY_TIMEOUT] = {servers, RACING | FOR_GROWTH, 0, "ready-timeout", "TIME",
                              "How long it may take to get ready (default: --timeout, or 30s)."},
    [OPTION_LOAD] = {servers, RACING | FOR_GROWTH, 0, "load", "COMMAND",
                     "Untimed work to do once it is ready, such as filling it with data."},
    [OPTION_IDLE] = {servers, RACING | FOR_GROWTH, 0, "idle", "TIME",
                     "The pause before server-idle-rss is read (default: 0.5s)."},
    [OPTION_PIN_SERVER] = {servers, RACING | FOR_GROWTH, 0, "pin-server", "CPUS",
                           "Keeps the server on these CPUs."},

    [OPTION_MEMORY] = {limits, RACING, 0, "memory", "SIZES",
                       "Runs each sample in a cgroup with this limit, such as 16M. Several sizes "
                       "give a curve, against `max`, which is no limit."},
    [OPTION_NEIGHBOUR] = {limits, RACING, 0, "neighbour", "COMMAND",
                          "A competitor that runs inside the same limit."},
    [OPTION_CGROUP] = {limits, RACING, 0, "cgroup", "DIR",
                       "A delegated cgroup v2 folder to use (default: one from systemd-run)."},

    [OPTION_BASELINE] = {verdicts, JUDGING | FOR_GROWTH, 0, "baseline", "NAME",
                         "The variant that the others are compared with (default: the first)."},
    [OPTION_LABEL] = {verdicts, JUDGING | FOR_GROWTH, 0, "label", "NAME",
                      "Replaces a lone variant's name, or prefixes several."},
    [OPTION_ONLY] = {verdicts, JUDGING, 0, "only", "REGEX", "Selects benchmarks by name."},
    [OPTION_CONTROL] = {verdicts, JUDGING, 0, "control", "BENCHMARK",
                        "A benchmark that the change cannot affect; warns if it moves."},
    [OPTION_MAIN_METRIC] = {verdicts, JUDGING, 0, "main-metric", "NAME",
                            "The metric that stops the race, leads the report and is the gate's "
                            "default, such as cpu or peak-rss (default: wall)."},
    [OPTION_MARGIN] = {verdicts, JUDGING, 0, "margin", "PERCENT",
                       "The smallest difference that matters (default: 2%)."},
    [OPTION_FAIL_ABOVE] = {verdicts, JUDGING, 0, "fail-above", "[METRIC=]PERCENT",
                           "Exits 3 on a regression beyond this, and 4 if it cannot tell. "
                           "Repeatable."},

    [OPTION_ALL] = {reports, JUDGING | FOR_GROWTH, 0, "all", NULL,
                    "Shows every row and every metric."},
    [OPTION_EXPORT_JSON] = {reports, JUDGING | FOR_GROWTH, 0, "export-json", "FILE",
                            "Saves every sample and verdict. FILE may be - in any export."},
    [OPTION_EXPORT_CSV] = {reports, JUDGING, 0, "export-csv", "FILE", "Saves the table as CSV."},
    [OPTION_EXPORT_MARKDOWN] = {reports, JUDGING | FOR_GROWTH, 0, "export-markdown", "FILE",
                                "Saves the table as Markdown."},
    [OPTION_EXPORT_HTML] = {reports, JUDGING | FOR_GROWTH, 0, "export-html", "FILE",
                            "Saves one self-contained page with plots."},
    [OPTION_EXPORT_SVG] = {reports, JUDGING | FOR_GROWTH, 0, "export-svg", "FILE",
                           "Saves the forest plot, and the other plots beside it."},
    [OPTION_EXPORT_X11PERFCOMP] = {reports, JUDGING, 0, "export-x11perfcomp", "FILE",
                                   "Saves rates in x11perfcomp's layout."},
    [OPTION_EXPORT_X11PERFCOMP_R] = {reports, JUDGING, 0, "export-x11perfcomp-r", "FILE",
                                     "Likewise, with ratios as from its -r."},
    [OPTION_EXPORT_X11PERFCOMP_RO] = {reports, JUDGING, 0, "export-x11perfcomp-ro", "FILE",
                                      "Likewise, with ratios only, as from its -ro."},
    [OPTION_EXPORT_LMBENCH] = {reports, JUDGING, 0, "export-lmbench", "FILE",
                               "Saves lmbench's summary layout."},
    [OPTION_EXPORT_FOLDED] = {reports, FOR_BLAME | FOR_REPORT, 0, "export-folded", "FILE",
                              "Saves the allocating stacks that blame found, in the folded format "
                              "of flame graph tools."},

    [OPTION_CHECK] = {general, FOR_RUN, 0, "check", NULL,
                      "Uses the heap checker, which reports misuse and leaks."},
    [OPTION_STATS] = {general, FOR_RUN, 0, "stats", "[=json]",
                      "Prints the allocator's statistics when the program exits."},

    [OPTION_HELP] = {general, EVERY, 'h', "help", NULL, "Shows this help."},
};
