#include "cli/suite_variants.h"

#include "base/text.h"
#include "process/variables.h"

// The items of -a if it is given, else the suite's.
static string_list allocator_items(const struct arguments *arguments, const struct suite *suite) {
    string_list items = {0};
    option_items(arguments, OPTION_ALLOCATOR, &items);
    if (items.count) return items;
    allocator_list known = allocators_known();
    vector_each(item, &suite->allocators) {
        if (!text_equal(*item, "all"))
            string_list_add(&items, *item);
        else
            vector_each(each, &known)
                if (each->in_default) string_list_add(&items, each->name);
    }
    allocator_list_free(&known);
    return items;
}

static bool add_variant(struct race_plan *plan, const struct suite_variant *given, size_t build,
                        const struct allocator *allocator, bool name_allocator,
                        struct error *error) {
    struct variant_plan variant = {.allocator = allocator_copy(allocator), .build = build};
    variant.name = !given->name     ? xstrdup(allocator->name)
                   : name_allocator ? xformat("%s/%s", given->name, allocator->name)
                                    : xstrdup(given->name);
    variables_set_all(&variant.environment, &given->environment);
    bool taken = false;
    vector_each(other, &plan->variants) taken |= text_equal(other->name, variant.name);
    vector_push(&plan->variants, variant);
    return !taken || error_set(error, "two variants are called \"%s\"; rename one", variant.name);
}

// Races one of the suite's variants under its own allocator, or else under each of `items`.
static bool add_under_allocators(struct race_plan *plan, const struct suite_variant *given,
                                 size_t build, const char *own, const string_list *items,
                                 struct error *error) {
    allocator_list allocators = {0};
    bool added = true;
    if (own || !items->count)
        added = allocators_add(&allocators, own ? own : "system", error);
    else
        vector_each(item, items) added = added && allocators_add(&allocators, *item, error);
    vector_each(allocator, &allocators) {
        bool named = allocators.count > 1 || (!own && !text_equal(allocator->name, "system"));
        added = added && add_variant(plan, given, build, allocator, named, error);
    }
    allocator_list_free(&allocators);
    return added;
}

// -a takes the place of a list of allocators and their settings. It multiplies any other list.
static bool keeps_variants(const struct arguments *arguments, const struct suite *suite) {
    bool names_allocator = false;
    vector_each(variant, &suite->variants) names_allocator |= variant->allocator != NULL;
    bool replaced =
        option_value(arguments, OPTION_ALLOCATOR) && names_allocator && !suite->has_builds;
    return suite->variants.count && !replaced;
}

static bool add_variants(struct racing *racing, const struct suite *suite, const string_list *items,
                         struct error *error) {
    size_t servers = 0;
    vector_each(option, &racing->arguments->options) servers += option->id == OPTION_SERVER;
    if (servers > 1 || option_value(racing->arguments, OPTION_COMMAND_NAME))
        return error_set(error, "the suite lists its own variants, so -n and a second --server "
                                "have no place; copy it and change `variants`");
    bool overridden = option_value(racing->arguments, OPTION_ALLOCATOR) != NULL;
    for (size_t i = 0; i < suite->variants.count; i++) {
        const struct suite_variant *given = &suite->variants.items[i];
        const char *own = overridden && given->name ? NULL : given->allocator;
        if (!add_under_allocators(&racing->plan, given, suite->has_builds ? i : 0, own, items,
                                  error))
            return false;
    }
    return true;
}

// The allocators that `all` brought in.
static void mark_defaults(struct race_plan *plan, const struct suite *suite) {
    vector_each(variant, &plan->variants) {
        const char *name = variant->allocator.name;
        bool from_all = false, named = !variant->allocator.path;
        vector_each(item, &suite->allocators) {
            from_all |= text_equal(*item, "all");
            named |= strcspn(*item, "=") == strlen(name) && text_starts_with(*item, name);
        }
        vector_each(given, &suite->variants) named |= text_equal(given->allocator, name);
        variant->by_default |= from_all && !named;
    }
}

// The suite's `git` and `build`, unless the command line has its own.
static void add_revision_options(struct arguments *seen, const struct suite *suite) {
    if (!option_value(seen, OPTION_GIT))
        vector_each(name, &suite->revisions)
            vector_push(&seen->options, (struct given_option){OPTION_GIT, *name});
    if (suite->build && option_value(seen, OPTION_GIT) && !option_value(seen, OPTION_BUILD))
        vector_push(&seen->options, (struct given_option){OPTION_BUILD, suite->build});
}

bool racing_prepare_variants(struct racing *racing, const struct suite *suite,
                             struct error *error) {
    const struct arguments *given = racing->arguments;
    string_list items = allocator_items(given, suite);
    bool own_variants = keeps_variants(given, suite);

    // racing_prepare makes variants from -a: it sees the items here, or none if they are made.
    struct arguments seen = {.argv = given->argv};
    vector_each(option, &given->options) {
        if (option->id != OPTION_ALLOCATOR) vector_push(&seen.options, *option);
    }
    vector_each(item, &items) {
        if (!own_variants)
            vector_push(&seen.options, (struct given_option){OPTION_ALLOCATOR, *item});
    }
    add_revision_options(&seen, suite);
    bool prepared = !own_variants || !option_value(&seen, OPTION_GIT) ||
                    error_set(error, "the suite lists its own variants, so git revisions have no "
                                     "place; copy it and take out `variants`");
    prepared = prepared && (!own_variants || add_variants(racing, suite, &items, error));
    racing->arguments = &seen;
    prepared = prepared && racing_prepare(racing, error);
    racing->arguments = given;
    if (!option_value(given, OPTION_ALLOCATOR)) mark_defaults(&racing->plan, suite);
    arguments_free(&seen);
    string_list_free(&items);
    return prepared;
}
