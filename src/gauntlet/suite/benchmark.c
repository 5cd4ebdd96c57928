#include "suite/benchmark.h"

#include "base/text.h"
#include "suite/metrics.h"

#define AT(member) offsetof(struct suite_benchmark, member)

static bool read_mode(const struct node *node, const struct scope *scope, void *target,
                      struct error *error) {
    size_t choice;
    if (!read_choice(node, scope, mode_names, MODE_COUNT, &choice, error)) return false;
    *(enum suite_mode *)target = choice;
    return true;
}

static bool read_output_policy(const struct node *node, const struct scope *scope, void *target,
                               struct error *error) {
    size_t choice;
    if (!read_choice(node, scope, output_policy_names, COUNT_OF(output_policy_names), &choice,
                     error))
        return false;
    *(enum output_policy *)target = choice;
    return true;
}

static bool read_proof(const struct node *node, const struct scope *scope, void *target,
                       struct error *error) {
    static const char *const names[] = {[false] = "each", [true] = "once"};
    size_t choice;
    if (!read_choice(node, scope, names, COUNT_OF(names), &choice, error)) return false;
    *(bool *)target = choice;
    return true;
}

static bool read_turns(const struct node *node, const struct scope *scope, void *target,
                       struct error *error) {
    bool wanted;
    if (!read_flag(node, scope, &wanted, error)) return false;
    *(enum turns_policy *)target = wanted ? TURNS_PREFERRED : TURNS_NEVER;
    return true;
}

static bool read_counter(const struct node *node, const struct scope *scope, void *target,
                         struct error *error) {
    char *name = NULL;
    if (!read_text(node, scope, &name, error)) return false;
    bool added = counter_set_add(target, name, error);
    if (!added) node_locate(node, error);
    free(name);
    return added;
}

static bool read_counters(const struct node *node, const struct scope *scope, void *target,
                          struct error *error) {
    return read_each(node, scope, read_counter, target, error);
}

// A relative path starts at the suite file's folder.
static bool read_path(const struct node *node, const struct scope *scope, void *target,
                      struct error *error) {
    char **path = target;
    if (!read_text(node, scope, path, error)) return false;
    if (**path == '/') return true;
    char *whole = xformat("%s/%s", scope->folder, *path);
    free(*path);
    *path = whole;
    return true;
}

const struct field benchmark_fields[] = {
    {"mode", read_mode, AT(mode)},
    {"directory", read_path, AT(plan.directory)},
    {"input", read_path, AT(plan.input)},
    {"setup", read_command, AT(plan.setup)},
    {"cleanup", read_command, AT(plan.cleanup)},
    {"timeout", read_time, AT(plan.timeout)},
    {"pin", read_cpus, AT(plan.cpus)},
    {"turns", read_turns, AT(plan.turns)},
    {"counters", read_counters, AT(plan.counters)},
    {"metrics-only", read_flag, AT(plan.figures_only)},
    {"metrics", read_metrics, AT(plan)},
    {"expect", read_patterns, AT(plan.expect)},
    {"ignore-lines", read_patterns, AT(plan.ignore_lines)},
    {"output", read_output_policy, AT(plan.output)},
    {"ignore-failure", read_flag, AT(plan.ignore_failure)},
    {"proof", read_proof, AT(plan.skip_proof)},
    {"calibrate", read_time, AT(calibrate)},
    {"optional", read_flag, AT(optional)},
    {.key = "shell"},
    {.key = "server"},
    {.key = "variables"},
    {0},
};

// Calibration fills in {reps} only here: anywhere else, a program would get the word itself.
static bool read_program(const struct node *node, const struct scope *scope, void *target,
                         struct error *error) {
    struct suite_benchmark *benchmark = target;
    struct facts reps = {0};
    if (benchmark->calibrate) facts_set(&reps, "reps", REPS_PLACEHOLDER);
    struct scope inner = scope_within(scope);
    inner.fixed = &reps;
    bool read = read_next_command(node, &inner, &benchmark->plan.programs, error);
    facts_free(&reps);
    return read;
}

// These are read once for each variant, with its variables.
const struct field build_fields[] = {
    {"command", read_program, 0},
    {"prepare", read_next_command, AT(plan.prepare)},
    {"conclude", read_next_command, AT(plan.conclude)},
    {0},
};

// For these keys a benchmark's values are added to the defaults; for others they replace them.
const struct field merged_fields[] = {
    {"env", read_environment, AT(plan.environment)},
    {"requires", read_packages, AT(packages)},
    {0},
};

static const struct field own_fields[] = {
    {"name", read_text, AT(plan.name)},
    {"alias", read_text, AT(alias)},
    {.key = "for"},
    {0},
};

static const struct field server_build_fields[] = {
    {"command", read_next_command, AT(plan.server.commands)},
    {0},
};

static const struct field server_fields[] = {
    {"ready", read_command, AT(plan.server.ready)},
    {"ready-port", read_port, AT(plan.server.ready_port)},
    {"ready-line", read_pattern, AT(plan.server.ready_line)},
    {"ready-timeout", read_time, AT(plan.server.ready_timeout)},
    {"load", read_command, AT(plan.server.load)},
    {"idle", read_time, AT(plan.server.idle)},
    {"pin", read_cpus, AT(plan.server.cpus)},
    {"requires", read_packages, AT(server_packages)},
    {0},
};

// A mapping, and the one at the top of the file that fills its gaps. Either may be NULL.
struct layers {
    const struct node *own, *defaults;
};

static const struct node *layers_get(struct layers layers, const struct scope *scope,
                                     const char *key) {
    const struct node *node = scope_choose(scope, node_get(layers.own, key));
    return node ? node : scope_choose(scope, node_get(layers.defaults, key));
}

static bool read_builds(struct layers layers, const struct field *table,
                        const struct node *variants, const struct scope *scope,
                        struct suite_benchmark *benchmark, struct error *error) {
    if (!variants) return fields_read(layers.own, layers.defaults, table, scope, benchmark, error);
    vector_each(variant, &variants->items) {
        struct scope inner = scope_within(scope);
        inner.variables = node_get(*variant, "variables");
        if (!fields_read(layers.own, layers.defaults, table, &inner, benchmark, error))
            return false;
    }
    return true;
}

static bool read_server(struct layers outer, const struct node *variants, const struct scope *scope,
                        struct suite_benchmark *benchmark, struct error *error) {
    const struct field *const tables[] = {server_build_fields, server_fields, NULL};
    struct layers server = {node_get(outer.own, "server"), node_get(outer.defaults, "server")};
    if (server.defaults && text_equal(server.defaults->text, "none")) server.defaults = NULL;
    const struct node *nearest = server.own ? server.own : server.defaults;
    if (!nearest || text_equal(nearest->text, "none")) return true;
    if ((server.own && !fields_check(server.own, "a server", tables, error)) ||
        (server.defaults && !fields_check(server.defaults, "a server", tables, error)) ||
        !read_builds(server, server_build_fields, variants, scope, benchmark, error) ||
        !fields_read(server.own, server.defaults, server_fields, scope, benchmark, error))
        return false;
    const struct server_plan *plan = &benchmark->plan.server;
    return fields_require(nearest, "the server", "command", plan->commands.items, error) &&
           (plan->ready.text || plan->ready_port || plan->ready_line ||
            node_fail(nearest, error,
                      "nothing says when it is ready; add `ready`, `ready-port` or `ready-line`"));
}

static bool check_whole(const struct node *entry, const struct suite_benchmark *benchmark,
                        struct error *error) {
    const struct benchmark_plan *plan = &benchmark->plan;
    if (!fields_require(entry, "the benchmark", "name", plan->name, error) ||
        !fields_require(entry, "the benchmark", "command", plan->programs.items, error))
        return false;
    if (plan->figures_only && !plan->figures.count)
        return node_fail(entry, error, "`metrics-only` leaves nothing to record; add `metrics`");
    if (benchmark_plan_check(plan, error)) return true;
    error_respell(error, "--ready-line", "`ready-line`");
    node_locate(entry, error);
    return false;
}

static bool read_parts(struct layers layers, const struct node *variants, const struct scope *scope,
                       struct suite_benchmark *benchmark, struct error *error) {
    return fields_read(layers.own, NULL, own_fields, scope, benchmark, error) &&
           fields_read(layers.own, layers.defaults, benchmark_fields, scope, benchmark, error) &&
           fields_read(layers.defaults, NULL, merged_fields, scope, benchmark, error) &&
           fields_read(layers.own, NULL, merged_fields, scope, benchmark, error) &&
           read_builds(layers, build_fields, variants, scope, benchmark, error) &&
           read_server(layers, variants, scope, benchmark, error) &&
           check_whole(layers.own, benchmark, error);
}

bool benchmark_read(const struct node *entry, const struct node *defaults,
                    const struct node *variants, const struct scope *scope,
                    struct suite_benchmark *benchmark, struct error *error) {
    const struct field *const tables[] = {own_fields, build_fields, benchmark_fields, merged_fields,
                                          NULL};
    struct layers layers = {entry, defaults};
    const struct node *shell_node = layers_get(layers, scope, "shell");
    char *shell = NULL;
    *benchmark = (struct suite_benchmark){0};
    if (!fields_check(entry, "a benchmark", tables, error) ||
        (shell_node && !read_text(shell_node, scope, &shell, error)))
        return false;

    struct scope inner = scope_within(scope);
    inner.shell = text_equal(shell, "none") ? NULL : shell;
    bool read = read_parts(layers, variants, &inner, benchmark, error);
    free(shell);
    return read;
}

void suite_benchmark_free(struct suite_benchmark *benchmark) {
    benchmark_plan_free(&benchmark->plan);
    free(benchmark->alias);
    facts_free(&benchmark->packages);
    facts_free(&benchmark->server_packages);
}
