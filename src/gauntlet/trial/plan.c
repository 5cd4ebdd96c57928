#include "trial/plan.h"

#include "base/text.h"
#include "process/patterns.h"
#include "trial/readings.h"

#include <ctype.h>

const char *const output_policy_names[] = {[OUTPUT_WARN] = "warn",
                                           [OUTPUT_SAME] = "same",
                                           [OUTPUT_FREE] = "free",
                                           [OUTPUT_DISCARD] = "discard"};

char *limited_name(const char *benchmark, const struct memory_limit *limit) {
    return limit && limit->label ? xformat("%s@%s", benchmark, limit->label) : xstrdup(benchmark);
}

bool benchmark_prints(const struct benchmark_plan *benchmark, enum own_metric metric) {
    vector_each(rule, &benchmark->figures)
        if (!rule->benchmark && text_equal(rule->metric, own_metrics[metric].name)) return true;
    return false;
}

enum own_metric metric_of_counter(enum counter counter) {
    return (enum own_metric)(metric_named(counter_name(counter)) - own_metrics);
}

bool benchmark_counts(const struct benchmark_plan *benchmark, enum own_metric metric) {
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter_set_has(benchmark->counters, counter) && metric_of_counter(counter) == metric)
            return true;
    return false;
}

const struct figure_rule *benchmark_rate(const struct benchmark_plan *benchmark) {
    vector_each(rule, &benchmark->figures) {
        bool is_rate =
            rule->better == HIGHER_IS_BETTER && rule->unit && text_ends_with(rule->unit, "/s");
        if (is_rate && !rule->benchmark && benchmark->server.commands.count) return rule;
    }
    return NULL;
}

// A program's own `cpu` or `cycles` is natural, and ours can do without the name.
static bool name_is_ours(const struct benchmark_plan *benchmark, const char *name) {
    const struct metric *metric = metric_named(name);
    if (!metric || metric == &own_metrics[METRIC_CPU]) return false;
    return metric->scope != WITH_COUNTER ||
           benchmark_counts(benchmark, (enum own_metric)(metric - own_metrics));
}

static bool check_patterns(const string_list *texts, struct error *error) {
    pattern_list patterns = {0};
    bool valid = patterns_add_all(&patterns, texts, error);
    patterns_free(&patterns);
    return valid;
}

static bool check_pattern(const char *text, bool needs_group, struct error *error) {
    regex_t pattern;
    if (!pattern_compile(&pattern, text, error)) return false;
    bool has_group = pattern.re_nsub > 0;
    regfree(&pattern);
    return has_group || !needs_group ||
           error_set(error,
                     "the pattern `%s` has no group; put brackets round the part to take, as in "
                     "`took ([0-9.]+)`",
                     text);
}

static bool check_figures(const struct benchmark_plan *benchmark, struct error *error) {
    vector_each(rule, &benchmark->figures) {
        if (!check_pattern(rule->pattern, true, error)) return false;
        bool taken =
            !rule->benchmark && !benchmark->figures_only && name_is_ours(benchmark, rule->metric);
        for (const struct figure_rule *other = benchmark->figures.items; other < rule; other++)
            taken |= text_equal(other->metric, rule->metric) &&
                     text_equal(other->benchmark, rule->benchmark);
        if (taken)
            return error_set(error, "there is already a metric called \"%s\"; choose another name",
                             rule->metric);
    }
    return true;
}

static bool check_server(const struct benchmark_plan *benchmark, struct error *error) {
    const struct server_plan *server = &benchmark->server;
    bool has_sign = server->ready.text || server->ready_port || server->ready_line;
    if (server->commands.count && !has_sign)
        return error_set(error, "nothing says when the server is ready; add --ready COMMAND, "
                                "--ready-port N or --ready-line REGEX");
    if (!server->commands.count && (has_sign || server->load.text || CPU_COUNT(&server->cpus)))
        return error_set(error, "--ready, --ready-port, --ready-line, --load and --pin-server are "
                                "about a server; add --server COMMAND");
    bool needs_group = command_mentions(&server->load, "{ready}");
    vector_each(program, &benchmark->programs) needs_group |= command_mentions(program, "{ready}");
    if (server->ready_line) return check_pattern(server->ready_line, needs_group, error);
    return !needs_group || !server->commands.count ||
           error_set(error, "{ready} has no value; add --ready-line with a pattern whose first "
                            "group gives it");
}

bool benchmark_plan_check(const struct benchmark_plan *benchmark, struct error *error) {
    return check_figures(benchmark, error) && check_patterns(&benchmark->expect, error) &&
           check_patterns(&benchmark->ignore_lines, error) && check_server(benchmark, error);
}

bool parse_cpus(const char *text, cpu_set_t *cpus, struct error *error) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
    CPU_ZERO(cpus);
    for (const char *at = text; isdigit((unsigned char)*at); at++) {
        char *end;
        unsigned long first = strtoul(at, &end, 10), last = first;
        if (*end == '-' && isdigit((unsigned char)end[1])) last = strtoul(end + 1, &end, 10);
        if (last < first) break;
        for (unsigned long cpu = first; cpu <= last; cpu++) {
            if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &allowed))
                return error_set(error,
                                 "there is no CPU %lu among the %d that may be used here; "
                                 "`taskset -cp $$` lists them",
                                 cpu, CPU_COUNT(&allowed));
            CPU_SET(cpu, cpus);
        }
        at = end;
        if (!*at) return true;
        if (*at != ',') break;
    }
    return error_set(error, "\"%s\" is not a list of CPUs; write one such as 1 or 0,2-3", text);
}

char *fill_parameters(const char *text, const struct facts *parameters, bool is_command) {
    struct buffer filled = {0};
    for (const char *at = text; *at; at++) {
        size_t length = *at == '{' ? strcspn(at + 1, "{}") : 0;
        bool is_shell_variable = is_command && at > text && at[-1] == '$';
        size_t number = length && at[length + 1] == '}' && !is_shell_variable
                            ? index_find_bytes(&parameters->keys, at + 1, length)
                            : NOT_FOUND;
        if (number == NOT_FOUND) {
            buffer_putc(&filled, *at);
            continue;
        }
        (is_command ? command_append_value : buffer_puts)(&filled, facts_value(parameters, number));
        at += length + 1;
    }
    return buffer_take(&filled);
}

string_list variant_settings(const struct variant_plan *variant,
                             const struct benchmark_plan *benchmark) {
    string_list settings = {0};
    vector_each(setting, &variant->environment)
        vector_push(&settings, fill_parameters(*setting, &benchmark->parameters, false));
    return settings;
}

void benchmark_plan_free(struct benchmark_plan *benchmark) {
    facts_free(&benchmark->parameters);
    free(benchmark->name);
    command_list_free(&benchmark->programs);
    command_list_free(&benchmark->prepare);
    command_list_free(&benchmark->conclude);
    command_free(&benchmark->setup);
    command_free(&benchmark->cleanup);
    free(benchmark->input);
    free(benchmark->directory);
    string_list_free(&benchmark->environment);
    command_list_free(&benchmark->server.commands);
    command_free(&benchmark->server.ready);
    command_free(&benchmark->server.load);
    free(benchmark->server.ready_line);
    vector_each(rule, &benchmark->figures) {
        free(rule->benchmark);
        free(rule->metric);
        free(rule->pattern);
        free(rule->unit);
    }
    vector_free(&benchmark->figures);
    string_list_free(&benchmark->expect);
    string_list_free(&benchmark->ignore_lines);
}

void race_plan_drop_variants(struct race_plan *plan) {
    vector_each(variant, &plan->variants) {
        free(variant->name);
        allocator_free(&variant->allocator);
        string_list_free(&variant->environment);
        facts_free(&variant->parameters);
    }
    vector_free(&plan->variants);
}

void race_plan_free(struct race_plan *plan) {
    vector_each(benchmark, &plan->benchmarks) benchmark_plan_free(benchmark);
    vector_free(&plan->benchmarks);
    race_plan_drop_variants(plan);
    vector_each(size, &plan->limits.sizes) free(size->label);
    vector_free(&plan->limits.sizes);
    command_free(&plan->limits.neighbour);
    free(plan->limits.cgroup);
    revisions_free(&plan->revisions);
}
