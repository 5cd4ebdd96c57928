#include "allocators/linked.h"
#include "base/text.h"
#include "cli/planning.h"
#include "process/patterns.h"

// The commands that tell the builds apart: the servers if there are several, else the programs.
static const command_list *builds_of(const struct race_plan *plan) {
    const command_list *most = NULL;
    vector_each(benchmark, &plan->benchmarks) {
        const command_list *own = benchmark->server.commands.count >= benchmark->programs.count
                                      ? &benchmark->server.commands
                                      : &benchmark->programs;
        if (!most || own->count > most->count) most = own;
    }
    return most;
}

// Whether `system` will be something other than glibc for any benchmark.
static bool system_is_another(const struct race_plan *plan) {
    bool another = false;
    vector_each(benchmark, &plan->benchmarks) {
        const command_list *subjects =
            benchmark->server.commands.count ? &benchmark->server.commands : &benchmark->programs;
        vector_each(subject, subjects) another = another || command_links_allocator(subject);
    }
    return another;
}

static void add_default_allocators(const struct race_plan *plan, size_t builds,
                                   allocator_list *allocators) {
    allocator_list known = allocators_known();
    bool only_system = builds > 1 || plan->revisions.list.count || plan->runs_once;
    vector_each(allocator, &known) {
        bool wanted = text_equal(allocator->name, "glibc") ? !only_system && system_is_another(plan)
                      : only_system                        ? text_equal(allocator->name, "system")
                                                           : allocator->in_default;
        if (wanted) vector_push(allocators, allocator_copy(allocator));
    }
    allocator_list_free(&known);
}

static bool read_allocators(const struct arguments *arguments, allocator_list *allocators,
                            struct error *error) {
    string_list items = {0};
    option_items(arguments, OPTION_ALLOCATOR, &items);
    bool valid = true;
    vector_each(item, &items) valid = valid && allocators_add(allocators, *item, error);
    string_list_free(&items);
    return valid || option_blame(OPTION_ALLOCATOR, error);
}

static const char *as_typed(const struct command *command) {
    return command->template ? command->template : command->text;
}

// A command that is raced against itself gets a number the second time.
static char *name_of_build(const command_list *builds, size_t build) {
    size_t copies = 0;
    const char *text = as_typed(&builds->items[build]);
    for (size_t i = 0; i <= build; i++) copies += text_equal(as_typed(&builds->items[i]), text);
    return copies > 1 ? xformat("%s #%zu", text, copies) : xstrdup(text);
}

static bool read_build_names(const struct arguments *arguments, const command_list *builds,
                             string_list *names, struct error *error) {
    option_values(arguments, OPTION_COMMAND_NAME, names);
    if (names->count > builds->count)
        return error_set(error, "there are %zu names from -n, for %zu %s", names->count,
                         builds->count, builds->count == 1 ? "command" : "commands");
    vector_each(name, names)
        if (!**name) return error_set(error, "a name from -n is empty");
    while (builds->count > 1 && names->count < builds->count) {
        char *name = name_of_build(builds, names->count);
        vector_push(names, name);
    }
    return true;
}

static bool add_variant(struct race_plan *plan, char *name, const struct allocator *allocator,
                        size_t build, struct error *error) {
    bool taken = false;
    vector_each(other, &plan->variants) taken |= text_equal(other->name, name);
    vector_push(&plan->variants, (struct variant_plan){.name = name,
                                                       .allocator = allocator_copy(allocator),
                                                       .build = build});
    return !taken || error_set(error,
                               "two variants are called \"%s\"; tell them apart with -n NAME, or "
                               "as in -a %s,again=%s",
                               name, allocator->name, allocator->name);
}

static bool multiply(struct race_plan *plan, const string_list *builds,
                     const allocator_list *allocators, bool name_allocators, struct error *error) {
    for (size_t build = 0; build == 0 || build < builds->count; build++) {
        vector_each(allocator, allocators) {
            char *name = !builds->count    ? xstrdup(allocator->name)
                         : name_allocators ? xformat("%s/%s", builds->items[build], allocator->name)
                                           : xstrdup(builds->items[build]);
            if (!add_variant(plan, name, allocator, build, error)) return false;
        }
    }
    return true;
}

// Stand-ins for the commands that would tell the builds apart, with the revisions' names as text.
static bool name_revisions(const struct race_plan *plan, const command_list *commands,
                           command_list *names, struct error *error) {
    vector_each(revision, &plan->revisions.list) {
        vector_push(names, (struct command){.text = xstrdup(revision->name)});
    }
    return !names->count || commands->count == 1 || commands->count == names->count ||
           error_set(error, "--git: there are %zu commands; give one, or one for each revision",
                     commands->count);
}

static bool add_variants(const struct arguments *arguments, struct race_plan *plan,
                         struct error *error) {
    const command_list *builds = builds_of(plan);
    if (!builds) return error_set(error, "there is no benchmark to run");
    string_list names = {0};
    allocator_list allocators = {0};
    command_list revisions = {0};
    bool added = name_revisions(plan, builds, &revisions, error);
    if (revisions.count) builds = &revisions;
    bool listed = option_value(arguments, OPTION_ALLOCATOR) != NULL;
    if (!listed) add_default_allocators(plan, builds->count, &allocators);
    added = added && read_allocators(arguments, &allocators, error) &&
            read_build_names(arguments, builds, &names, error);
    if (revisions.count == 1 && !names.count) string_list_add(&names, revisions.items->text);
    bool only_system = allocators.count == 1 && text_equal(allocators.items->name, "system");
    added = added && multiply(plan, &names, &allocators, !only_system, error);
    vector_each(variant, &plan->variants) variant->by_default = !listed && variant->allocator.path;
    vector_each(variant, &plan->variants)
        if (revisions.count) variant->revision = &plan->revisions.list.items[variant->build];
    command_list_free(&revisions);
    allocator_list_free(&allocators);
    string_list_free(&names);
    return added;
}

// A setting may name a whole variant, or the build or the allocator of NAME/ALLOCATOR. Names may
// hold colons, so it is the setting that must start with the name.
static const char *assignment_for(const struct variant_plan *variant, const char *setting) {
    const char *name = variant->name, *allocator = variant->allocator.name;
    size_t whole = strlen(name), own = strlen(allocator);
    bool has_build = whole > own && name[whole - own - 1] == '/';
    const struct slice parts[] = {
        {name, whole}, {allocator, own}, {name, has_build ? whole - own - 1 : whole}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (strncmp(setting, parts[i].data, parts[i].size) != 0 || setting[parts[i].size] != ':')
            continue;
        const char *assignment = setting + parts[i].size + 1;
        size_t length = strcspn(assignment, "=:");
        if (length && assignment[length] == '=') return assignment;
    }
    return NULL;
}

static bool apply_setting(struct race_plan *plan, const char *setting, struct error *error) {
    bool applied = false;
    vector_each(variant, &plan->variants) {
        const char *assignment = assignment_for(variant, setting);
        if (assignment) string_list_add(&variant->environment, assignment);
        applied |= assignment != NULL;
    }
    if (applied) return true;
    char *names = variant_names(plan);
    error_format(error, "\"%s\" is not VARIANT:VAR=VALUE for one of the variants: %s", setting,
                 names);
    free(names);
    return option_blame(OPTION_ENV, error);
}

char *variant_names(const struct race_plan *plan) {
    struct buffer names = {0};
    vector_each(variant, &plan->variants) {
        buffer_printf(&names, "%s%s", names.length ? ", " : "", variant->name);
    }
    return buffer_take(&names);
}

bool read_variants(const struct arguments *arguments, struct race_plan *plan, struct error *error) {
    if (option_value(arguments, OPTION_ALLOCATOR)) race_plan_drop_variants(plan);
    if (!plan->variants.count && !add_variants(arguments, plan, error)) return false;
    vector_each(option, &arguments->options) {
        if (option->id == OPTION_ENV && !apply_setting(plan, option->value, error)) return false;
    }
    return true;
}
