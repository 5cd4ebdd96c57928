#include "cli/sweep.h"

#include "base/text.h"
#include "cli/parameters.h"
#include "cli/planning.h"
#include "process/patterns.h"

// As in hyperfine. Races that follow each other cannot stop when their comparison is clear.
enum { RUNS_IN_SEQUENCE = 10 };

// Variants are named after their commands as typed, and not as the first values made them.
static void keep_templates(const struct arguments *arguments, struct benchmark_plan *benchmark) {
    for (size_t i = 0; !arguments->after_dashes && i < benchmark->programs.count; i++)
        string_set(&benchmark->programs.items[i].template, arguments->operands.items[i]);
    struct command *server = benchmark->server.commands.items;
    vector_each(option, &arguments->options) {
        if (option->id == OPTION_SERVER) string_set(&server++->template, option->value);
    }
}

bool read_benchmarks(const struct arguments *arguments, struct race_plan *plan,
                     struct error *error) {
    combination_list combinations = {0};
    bool read = read_combinations(arguments, &combinations, error);
    if (!combinations.count) vector_push(&combinations, (struct facts){0});
    for (size_t i = 0; read && i < combinations.count; i++) {
        vector_push(&plan->benchmarks, (struct benchmark_plan){0});
        struct benchmark_plan *benchmark = vector_last(&plan->benchmarks);
        facts_fill(&benchmark->parameters, &combinations.items[i]);
        struct filled_arguments filled = fill_arguments(arguments, &benchmark->parameters);
        read = read_benchmark(&filled.arguments, benchmark, error);
        if (read) keep_templates(arguments, benchmark);
        filled_arguments_free(&filled);
    }
    combination_list_free(&combinations);
    return read;
}

// "NAME threads=4 size=1M", less the name if it is NULL and the parameters that `template` holds.
static char *name_with(const char *template, const struct facts *parameters) {
    struct buffer name = {0};
    char *filled = fill_parameters(template ? template : "", parameters, false);
    buffer_puts(&name, filled);
    free(filled);
    for (size_t i = 0; i < facts_count(parameters); i++) {
        char *placeholder = xformat("{%s}", facts_key(parameters, i));
        if (!template || !strstr(template, placeholder))
            buffer_printf(&name, "%s%s=%s", name.length ? " " : "", facts_key(parameters, i),
                          facts_value(parameters, i));
        free(placeholder);
    }
    return buffer_take(&name);
}

static bool keep_selected(const struct arguments *arguments, struct race_plan *plan,
                          struct error *error) {
    const char *only = option_value(arguments, OPTION_ONLY);
    regex_t pattern;
    if (!only) return true;
    if (!pattern_compile(&pattern, only, error)) return option_blame(OPTION_ONLY, error);
    error_format(error, "--only %s leaves out every benchmark, such as %s", only,
                 plan->benchmarks.items->name);
    size_t kept = 0;
    vector_each(benchmark, &plan->benchmarks) {
        if (regexec(&pattern, benchmark->name, 0, NULL, 0) == 0)
            plan->benchmarks.items[kept++] = *benchmark;
        else
            benchmark_plan_free(benchmark);
    }
    regfree(&pattern);
    plan->benchmarks.count = kept;
    return kept > 0;
}

static bool name_benchmarks(const struct arguments *arguments, struct race_plan *plan,
                            struct error *error) {
    const char *given = option_value(arguments, OPTION_BENCHMARK);
    struct index names = {0};
    bool distinct = true;
    vector_each(benchmark, &plan->benchmarks) {
        char *name = name_with(given && *given ? given : benchmark->name, &benchmark->parameters);
        free(benchmark->name);
        benchmark->name = name;
        size_t known = index_count(&names);
        if (index_add(&names, name) < known)
            distinct =
                error_set(error, "two benchmarks are called \"%s\"; change --benchmark", name);
    }
    index_free(&names);
    return distinct && keep_selected(arguments, plan, error);
}

static struct variant_plan variant_for(const struct arguments *arguments,
                                       const struct variant_plan *model,
                                       const struct benchmark_plan *benchmark) {
    const struct facts *parameters = &benchmark->parameters;
    const char *given = option_value(arguments, OPTION_COMMAND_NAME);
    bool bare = !given && facts_count(parameters) == 1 && *facts_value(parameters, 0);
    struct variant_plan variant = {.name = bare ? xstrdup(facts_value(parameters, 0))
                                                : name_with(given, parameters),
                                   .allocator = allocator_copy(&model->allocator),
                                   .revision = model->revision,
                                   .environment = variant_settings(model, benchmark)};
    facts_fill(&variant.parameters, parameters);
    return variant;
}

static void take_commands(command_list *into, command_list *from) {
    vector_each(command, from) vector_push(into, *command);
    vector_free(from);
}

// The benchmarks become builds of the first, which share its rounds.
static void join_benchmarks(struct race_plan *plan) {
    struct benchmark_plan *first = plan->benchmarks.items;
    for (size_t i = 1; i < plan->benchmarks.count; i++) {
        struct benchmark_plan *other = &plan->benchmarks.items[i];
        take_commands(&first->programs, &other->programs);
        take_commands(&first->prepare, &other->prepare);
        take_commands(&first->conclude, &other->conclude);
        take_commands(&first->server.commands, &other->server.commands);
        benchmark_plan_free(other);
    }
    plan->benchmarks.count = 1;
    vector_each(variant, &plan->variants) variant->build = (size_t)(variant - plan->variants.items);
}

// Whether the combinations differ in more than the builds of one benchmark can.
static bool differ_beyond_builds(const struct arguments *arguments,
                                 const struct facts *parameters) {
    vector_each(option, &arguments->options) {
        enum option_id id = option->id;
        if (id != OPTION_PREPARE && id != OPTION_CONCLUDE && id != OPTION_SERVER &&
            id != OPTION_ENV && id != OPTION_COMMAND_NAME && id != OPTION_BENCHMARK &&
            id != OPTION_PARAMETER_LIST && option_is_swept(arguments, id, parameters))
            return true;
    }
    return false;
}

static bool make_variants(const struct arguments *arguments, struct race_plan *plan,
                          struct error *error) {
    struct benchmark_plan *first = plan->benchmarks.items;
    if (first->output == OUTPUT_SAME)
        return error_set(error, "the variants are the swept values, whose outputs are never "
                                "compared; leave out --same-output, or use --expect");
    bool apart = differ_beyond_builds(arguments, &first->parameters);
    const char *given = option_value(arguments, OPTION_BENCHMARK);
    if (given && *given) string_set(&first->name, given);
    struct race_plan model = {.variants = plan->variants};
    plan->variants = (__typeof__(plan->variants)){0};
    struct index names = {0};
    vector_each(benchmark, &plan->benchmarks) {
        vector_push(&plan->variants, variant_for(arguments, model.variants.items, benchmark));
        index_add(&names, vector_last(&plan->variants)->name);
        if (benchmark != first) string_set(&benchmark->name, first->name);
        if (benchmark->output == OUTPUT_WARN) benchmark->output = OUTPUT_FREE;
        facts_free(&benchmark->parameters);
        benchmark->parameters = (struct facts){0};
    }
    race_plan_drop_variants(&model);
    bool distinct = index_count(&names) == plan->variants.count;
    index_free(&names);
    if (!distinct) return error_set(error, "two values give one name to a variant; change -n");
    plan->sequence = apart ? SEQUENCE_OF_VARIANTS : SEQUENCE_NONE;
    if (apart && !plan->runs && !plan->budget) plan->runs = RUNS_IN_SEQUENCE;
    if (!apart) join_benchmarks(plan);
    return true;
}

bool arrange_sweep(const struct arguments *arguments, struct race_plan *plan, struct error *error) {
    if (!option_value(arguments, OPTION_PARAMETER_LIST) &&
        !option_value(arguments, OPTION_PARAMETER_SCAN))
        return true;
    if (plan->variants.count == 1)
        return make_variants(arguments, plan, error) && keep_selected(arguments, plan, error);
    // One value's --setup may overwrite what another's made, so each must finish before the next.
    const struct facts *parameters = &plan->benchmarks.items->parameters;
    if (option_is_swept(arguments, OPTION_SETUP, parameters) ||
        option_is_swept(arguments, OPTION_CLEANUP, parameters))
        plan->sequence = SEQUENCE_OF_BENCHMARKS;
    return name_benchmarks(arguments, plan, error);
}
