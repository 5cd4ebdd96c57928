#include "cli/planning.h"

#include "base/random.h"
#include "base/text.h"
#include "base/units.h"
#include "judge/curve.h"
#include "process/workspace.h"
#include "trial/figure_unit.h"

#include <unistd.h>

enum { MOST_RUNS = 10000000 };

const char *shell_of(const struct arguments *arguments) {
    const char *shell = option_value(arguments, OPTION_SHELL);
    if (option_value(arguments, OPTION_NO_SHELL)) return NULL;
    if (text_equal(shell, "default")) return "sh";
    return text_equal(shell, "none") ? NULL : shell;
}

static bool read_command(const struct arguments *arguments, enum option_id id,
                         struct command *command, struct error *error) {
    const char *text = option_value(arguments, id);
    if (!text) return true;
    command_free(command);
    return command_parse(text, shell_of(arguments), command, error) || option_blame(id, error);
}

static bool add_command(const struct arguments *arguments, const char *text, command_list *commands,
                        struct error *error) {
    struct command command;
    if (!command_parse(text, shell_of(arguments), &command, error)) return false;
    vector_push(commands, command);
    return true;
}

static bool read_commands(const struct arguments *arguments, enum option_id id,
                          command_list *commands, struct error *error) {
    if (option_value(arguments, id)) command_list_free(commands);
    vector_each(option, &arguments->options) {
        if (option->id == id && !add_command(arguments, option->value, commands, error))
            return option_blame(id, error);
    }
    return true;
}

static bool read_time(const struct arguments *arguments, enum option_id id, double *seconds,
                      struct error *error) {
    const double most = 1e8; // years, and well within what a timer can hold
    const char *text = option_value(arguments, id);
    return !text ||
           (parse_time(text, seconds, error) &&
            ((*seconds > 0 && *seconds < most) ||
             error_set(error, "\"%s\" is out of range; write a time such as 1ms or 2h", text))) ||
           option_blame(id, error);
}

static bool read_count(const struct arguments *arguments, enum option_id id, uint64_t least,
                       uint64_t most, uint64_t *count, struct error *error) {
    const char *text = option_value(arguments, id);
    return !text || parse_count(text, least, most, count, error) || option_blame(id, error);
}

static bool read_cpus(const struct arguments *arguments, enum option_id id, cpu_set_t *cpus,
                      struct error *error) {
    const char *text = option_value(arguments, id);
    return !text || parse_cpus(text, cpus, error) || option_blame(id, error);
}

static bool read_server(const struct arguments *arguments, struct server_plan *server,
                        struct error *error) {
    const char *line = option_value(arguments, OPTION_READY_LINE);
    if (line) string_set(&server->ready_line, line);
    uint64_t port = server->ready_port;
    if (!read_count(arguments, OPTION_READY_PORT, 1, UINT16_MAX, &port, error)) return false;
    server->ready_port = (uint16_t)port;
    return read_commands(arguments, OPTION_SERVER, &server->commands, error) &&
           read_command(arguments, OPTION_READY, &server->ready, error) &&
           read_command(arguments, OPTION_LOAD, &server->load, error) &&
           read_time(arguments, OPTION_READY_TIMEOUT, &server->ready_timeout, error) &&
           read_time(arguments, OPTION_IDLE, &server->idle, error) &&
           read_cpus(arguments, OPTION_PIN_SERVER, &server->cpus, error);
}

static bool read_counters(const struct arguments *arguments, counter_set *counters,
                          struct error *error) {
    string_list names = {0};
    option_items(arguments, OPTION_COUNTERS, &names);
    if (names.count) *counters = 0;
    bool valid = true;
    vector_each(name, &names) valid = valid && counter_set_add(counters, *name, error);
    string_list_free(&names);
    return valid || option_blame(OPTION_COUNTERS, error);
}

bool read_output_policy(const struct arguments *arguments, enum output_policy *policy,
                        struct error *error) {
    const char *name = option_value(arguments, OPTION_OUTPUT);
    bool same = option_value(arguments, OPTION_SAME_OUTPUT) != NULL;
    if (same) *policy = OUTPUT_SAME;
    if (!name) return true;
    for (enum output_policy each = 0; each < COUNT_OF(output_policy_names); each++) {
        if (!text_equal(name, output_policy_names[each])) continue;
        *policy = each;
        return !same || each == OUTPUT_SAME ||
               error_set(error, "--same-output and --output %s contradict each other; give one",
                         name);
    }
    return error_set(error, "--output: \"%s\" is none of warn, same, free and discard", name);
}

bool read_benchmark_options(const struct arguments *arguments, struct benchmark_plan *benchmark,
                            struct error *error) {
    if (!read_output_policy(arguments, &benchmark->output, error)) return false;
    benchmark->ignore_failure |= option_value(arguments, OPTION_IGNORE_FAILURE) != NULL;
    option_values(arguments, OPTION_IGNORE_LINES, &benchmark->ignore_lines);
    vector_each(option, &arguments->options) {
        if (option->id == OPTION_TURNS) benchmark->turns = TURNS_REQUIRED;
        if (option->id == OPTION_NO_TURNS) benchmark->turns = TURNS_NEVER;
    }
    return read_time(arguments, OPTION_TIMEOUT, &benchmark->timeout, error) &&
           read_counters(arguments, &benchmark->counters, error) &&
           read_cpus(arguments, OPTION_PIN, &benchmark->cpus, error) &&
           read_server(arguments, &benchmark->server, error);
}

// In `gauntlet compare lua trees.lua`, the second word was meant as an argument.
static bool check_is_command(const struct arguments *arguments, const char *text,
                             struct error *error) {
    if (strpbrk(text, " /") || shell_of(arguments) || option_value(arguments, OPTION_SETUP))
        return true;
    char *program = program_find(text, NULL);
    bool found = program != NULL;
    free(program);
    return found || error_set(error,
                              "cannot start %s: not found in PATH; if it is an argument of %s, put "
                              "-- before the program",
                              text, arguments->operands.items[0]);
}

// After --, a lone word that is no file may be a whole command line with shell syntax.
static bool check_needs_no_shell(const char *word, struct error *error) {
    struct command command = {0};
    bool plain =
        !strchr(word, ' ') || access(word, F_OK) == 0 || command_parse(word, NULL, &command, error);
    command_free(&command);
    return plain;
}

bool operands_are_commands(const struct arguments *arguments) {
    // Under a shell, a lone word after -- is a script. Several have been split by a shell already.
    return !arguments->after_dashes || (arguments->operands.count == 1 && shell_of(arguments));
}

static bool read_programs(const struct arguments *arguments, command_list *programs,
                          struct error *error) {
    char **operands = arguments->operands.items;
    size_t count = arguments->operands.count;
    if (!count)
        return error_set(error,
                         "there is no program to run; name one, as in `gauntlet %s -- "
                         "PROGRAM ARG...`",
                         arguments->argv[1]);
    if (!arguments->after_dashes) {
        for (size_t i = 0; i < count; i++)
            if (!add_command(arguments, operands[i], programs, error) ||
                (i && !check_is_command(arguments, operands[i], error)))
                return false;
        return true;
    }
    if (count > arguments->after_dashes)
        return error_set(error,
                         "\"%s\" stands before --, where only options may; give either one "
                         "program after --, or quoted commands and no --",
                         operands[0]);
    if (operands_are_commands(arguments)) return add_command(arguments, *operands, programs, error);
    vector_push(programs, command_of_words(operands, count));
    return count > 1 || check_needs_no_shell(*operands, error);
}

// Moves the unit out of a name such as "p99[ms]".
static bool take_unit(struct figure_rule *rule, struct error *error) {
    char *open = strrchr(rule->metric, '['), *close = strchr(rule->metric, '\0') - 1;
    if (!open || *close != ']') return true;
    if (open == rule->metric || open + 1 == close)
        return error_set(error,
                         "\"%s\" is not NAME[UNIT]; write one such as 'p99[ms]=p99: ([0-9.]+)'",
                         rule->metric);
    *close = '\0';
    string_set(&rule->unit, open + 1);
    while (open > rule->metric + 1 && open[-1] == ' ') open--;
    *open = '\0';
    figure_convert_unit(rule);
    return true;
}

static bool read_figures(const struct arguments *arguments, struct benchmark_plan *benchmark,
                         struct error *error) {
    vector_each(option, &arguments->options) {
        bool is_rate = option->id == OPTION_RATE;
        if (!is_rate && option->id != OPTION_METRIC) continue;
        const char *equals = strchr(option->value, '=');
        if (!equals || equals == option->value) {
            error_format(error, "\"%s\" is not NAME=REGEX; write one such as 'ops=([0-9.]+) ops'",
                         option->value);
            return option_blame(option->id, error);
        }
        struct figure_rule rule = {.metric =
                                       xstrndup(option->value, (size_t)(equals - option->value)),
                                   .pattern = xstrdup(equals + 1),
                                   .unit = is_rate ? xstrdup("1/s") : NULL,
                                   .better = is_rate ? HIGHER_IS_BETTER : LOWER_IS_BETTER};
        bool named = take_unit(&rule, error);
        vector_push(&benchmark->figures, rule);
        if (!named) return option_blame(option->id, error);
    }
    return true;
}

static bool check_counts(const struct benchmark_plan *benchmark, struct error *error) {
    size_t programs = benchmark->programs.count, servers = benchmark->server.commands.count;
    size_t builds = programs > servers ? programs : servers;
    if (programs > 1 && servers > 1 && programs != servers)
        return error_set(error,
                         "there are %zu servers and %zu clients; give one client, or one for "
                         "each server",
                         servers, programs);
    if ((benchmark->prepare.count > 1 && benchmark->prepare.count != builds) ||
        (benchmark->conclude.count > 1 && benchmark->conclude.count != builds))
        return error_set(error,
                         "give --prepare and --conclude once, or once for each of the %zu "
                         "commands",
                         builds);
    return true;
}

static bool read_output(const struct arguments *arguments, struct benchmark_plan *benchmark,
                        struct error *error) {
    option_values(arguments, OPTION_EXPECT, &benchmark->expect);
    if (!option_value(arguments, OPTION_DISCARD_OUTPUT)) return true;
    if (benchmark->output == OUTPUT_SAME)
        return error_set(error, "--same-output needs the output that --discard-output throws away");
    benchmark->output = OUTPUT_DISCARD;
    return true;
}

bool read_benchmark(const struct arguments *arguments, struct benchmark_plan *benchmark,
                    struct error *error) {
    if (!read_programs(arguments, &benchmark->programs, error)) return false;
    const char *name = option_value(arguments, OPTION_BENCHMARK);
    char *program = command_program(benchmark->programs.items);
    benchmark->name = xstrdup(name && *name ? name : basename(program));
    free(program);
    const char *input = option_value(arguments, OPTION_INPUT);
    if (!text_equal(input, "null") && !text_equal(input, "/dev/null"))
        string_set(&benchmark->input, input);
    return read_benchmark_options(arguments, benchmark, error) &&
           read_command(arguments, OPTION_SETUP, &benchmark->setup, error) &&
           read_command(arguments, OPTION_CLEANUP, &benchmark->cleanup, error) &&
           read_commands(arguments, OPTION_PREPARE, &benchmark->prepare, error) &&
           read_commands(arguments, OPTION_CONCLUDE, &benchmark->conclude, error) &&
           read_figures(arguments, benchmark, error) && read_output(arguments, benchmark, error) &&
           check_counts(benchmark, error) && benchmark_plan_check(benchmark, error);
}

static bool add_limit(struct limit_plan *limits, const char *text, struct error *error) {
    bool unlimited = text_equal(text, "max");
    uint64_t bytes = 0;
    if (!unlimited && !parse_size(text, &bytes, error)) return false;
    if (!unlimited && bytes < LEAST_MEMORY_LIMIT)
        return error_set(error, "no program can start in %s; write a size such as 16M",
                         format_size((double)bytes).text);
    vector_each(size, &limits->sizes)
        if (size->bytes == bytes) return true;
    vector_push(&limits->sizes, (struct memory_limit){unlimited ? NULL : xstrdup(text), bytes});
    return true;
}

// No limit first, then the largest.
static int by_falling_size(const void *a, const void *b) {
    uint64_t one = ((const struct memory_limit *)a)->bytes - 1;
    uint64_t other = ((const struct memory_limit *)b)->bytes - 1;
    return (one < other) - (one > other);
}

static bool read_limits(const struct arguments *arguments, struct limit_plan *limits,
                        struct error *error) {
    string_list sizes = {0};
    option_items(arguments, OPTION_MEMORY, &sizes);
    if (sizes.count > 1) string_list_add(&sizes, "max");
    bool valid = true;
    vector_each(size, &sizes) valid = valid && add_limit(limits, *size, error);
    string_list_free(&sizes);
    if (!valid) return option_blame(OPTION_MEMORY, error);
    if (limits->sizes.count)
        qsort(limits->sizes.items, limits->sizes.count, sizeof *limits->sizes.items,
              by_falling_size);
    string_set(&limits->cgroup, option_value(arguments, OPTION_CGROUP));
    if (!read_command(arguments, OPTION_NEIGHBOUR, &limits->neighbour, error)) return false;
    return limits->sizes.count || !(limits->cgroup || limits->neighbour.text) ||
           error_set(error, "--neighbour and --cgroup are about a memory limit; add --memory SIZE");
}

bool read_race_options(const struct arguments *arguments, struct race_plan *plan,
                       struct error *error) {
    struct random random = {(uint64_t)(clock_now() * 1e9) + (uint64_t)getpid()};
    plan->seed = random_below(&random, 1000000000);
    plan->keep_going |= option_value(arguments, OPTION_KEEP_GOING) != NULL;
    uint64_t runs = plan->runs, warmup = plan->warmup;
    bool valid = read_count(arguments, OPTION_RUNS, 1, MOST_RUNS, &runs, error) &&
                 read_count(arguments, OPTION_WARMUP, 0, MOST_RUNS, &warmup, error) &&
                 read_count(arguments, OPTION_SEED, 0, INT64_MAX, &plan->seed, error) &&
                 read_time(arguments, OPTION_BUDGET, &plan->budget, error);
    plan->runs = runs;
    plan->warmup = warmup;
    return valid && read_limits(arguments, &plan->limits, error);
}
