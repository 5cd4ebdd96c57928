#include "suite/suite.h"

#include "base/text.h"
#include "base/units.h"
#include "process/install.h"
#include "suite/benchmark.h"
#include "suite/catalog.h"
#include "suite/entries.h"

#include <libgen.h>
#include <unistd.h>

enum { MOST_VARIANTS = 100, MOST_EXPANDED = 16 << 20 };

#define AT(member) offsetof(struct suite, member)

static bool read_allocator(const struct node *node, const struct scope *scope, void *target,
                           struct error *error) {
    if (!read_text(node, scope, target, error)) return false;
    allocator_list found = {0};
    bool known = allocators_add(&found, *(char **)target, error);
    allocator_list_free(&found);
    if (!known) node_locate(node, error);
    return known;
}

static bool read_next_allocator(const struct node *node, const struct scope *scope, void *target,
                                struct error *error) {
    string_list *items = target;
    vector_push(items, NULL);
    return (text_equal(node->text, "all") ? read_text : read_allocator)(node, scope,
                                                                        vector_last(items), error);
}

static bool read_allocators(const struct node *node, const struct scope *scope, void *target,
                            struct error *error) {
    return read_each(node, scope, read_next_allocator, target, error);
}

static const struct field variant_fields[] = {
    {"name", read_text, offsetof(struct suite_variant, name)},
    {"allocator", read_allocator, offsetof(struct suite_variant, allocator)},
    {"env", read_environment, offsetof(struct suite_variant, environment)},
    {.key = "variables"},
    {0},
};

// A bare name is an allocator.
static bool read_variant(const struct node *node, const struct scope *scope, void *target,
                         struct error *error) {
    struct suite *suite = target;
    vector_push(&suite->variants, (struct suite_variant){0});
    struct suite_variant *variant = vector_last(&suite->variants);
    if (node->kind == NODE_TEXT) return read_allocator(node, scope, &variant->allocator, error);

    struct scope inner = scope_within(scope);
    inner.variables = node_get(node, "variables");
    suite->has_builds |= inner.variables != NULL;
    if (!fields_check(node, "a variant", (const struct field *[]){variant_fields, NULL}, error) ||
        !check_variables(inner.variables, error) ||
        !fields_read(node, NULL, variant_fields, &inner, variant, error) ||
        !fields_require(node, "the variant", "name", variant->name, error))
        return false;
    for (const struct suite_variant *other = suite->variants.items; other < variant; other++)
        if (text_equal(other->name, variant->name))
            return node_fail(node, error, "two are called \"%s\"; rename one", variant->name);
    return true;
}

static bool read_variants(const struct node *node, const struct scope *scope, void *target,
                          struct error *error) {
    return expect_list(node, MOST_VARIANTS, error) &&
           read_each(node, scope, read_variant, target, error);
}

static bool read_runs(const struct node *node, const struct scope *scope, void *target,
                      struct error *error) {
    return read_count(node, scope, target, error) &&
           (*(size_t *)target > 0 ||
            node_fail(node, error,
                      "give at least 1, or take it out to run until verdicts are clear"));
}

// For a shell, so each variable's value is quoted.
static bool read_script(const struct node *node, const struct scope *scope, void *target,
                        struct error *error) {
    char **script = target;
    free(*script);
    *script = expect_text(node, error) ? scope_expand(scope, node, AS_COMMAND, error) : NULL;
    return *script != NULL;
}

static const struct field suite_fields[] = {
    {.key = "version"},
    {"description", read_text, AT(description)},
    {.key = "benchmarks"},
    {"variants", read_variants, 0},
    {"allocators", read_allocators, AT(allocators)},
    {"git", read_texts, AT(revisions)},
    {"build", read_script, AT(build)},
    {"baseline", read_text, AT(criteria.baseline)},
    {"controls", read_texts, AT(criteria.controls)},
    {"main-metric", read_text, AT(criteria.main_metric)},
    {"margin", read_percent, AT(criteria.margin)},
    {"runs", read_runs, AT(runs)},
    {"warmup", read_count, AT(warmup)},
    {"budget", read_time, AT(budget)},
    {"keep-going", read_flag, AT(keep_going)},
    {0},
};

// The version is checked first, since keys that are unknown here may belong to a later one.
static bool check_version(const struct node *root, struct error *error) {
    const struct node *node = node_get(root, "version");
    uint64_t version;
    if (!node) return true;
    if (!expect_text(node, error)) return false;
    if (!parse_count(node->text, 1, UINT32_MAX, &version, error))
        return node_fail(node, error, "cannot be \"%.80s\"; write `version: %d`", node->text,
                         SUITE_VERSION);
    return version <= SUITE_VERSION ||
           node_fail(node, error, "this gauntlet reads versions up to %d; install a newer one",
                     SUITE_VERSION);
}

static bool check_overrides(const struct document *document, const struct facts *overrides,
                            struct error *error) {
    for (size_t i = 0; i < facts_count(overrides); i++) {
        char *reference = xformat("{%s}", facts_key(overrides, i));
        bool used = false;
        vector_each(node, &document->nodes)
            used |= (*node)->text && strstr((*node)->text, reference);
        if (!used)
            error_format(error, "--set %s would change nothing: %s has no %s",
                         facts_key(overrides, i), document->path, reference);
        free(reference);
        if (!used) return false;
    }
    return true;
}

static bool read_in_mode(const struct node *root, struct scope scope, enum suite_mode mode,
                         struct suite *suite, struct error *error) {
    size_t bytes_left = MOST_EXPANDED;
    scope.mode = mode;
    scope.bytes_left = &bytes_left;
    *suite = (struct suite){.criteria.margin = DEFAULT_MARGIN};
    return fields_read(root, NULL, suite_fields, &scope, suite, error) &&
           entries_read(root, &scope, suite, error);
}

static bool read_root(const struct node *root, struct scope scope, struct suite *suite,
                      struct error *error) {
    const struct field *const tables[] = {suite_fields, build_fields, benchmark_fields,
                                          merged_fields, NULL};
    scope.variables = node_get(root, "variables");
    bool read = check_version(root, error) && fields_check(root, "a suite", tables, error) &&
                check_variables(scope.variables, error) &&
                read_in_mode(root, scope, scope.mode, suite, error);
    for (enum suite_mode mode = MODE_QUICK; read && mode < MODE_COUNT; mode++) {
        if (mode == scope.mode) continue;
        struct suite other;
        read = read_in_mode(root, scope, mode, &other, error);
        suite_free(&other);
    }
    return read;
}

static void set_path(struct facts *places, const char *name, char *path) {
    facts_set(places, name, path);
    free(path);
}

// What {here}, {lib} and {suites} stand for. A file that is a pipe is in the current folder.
static struct facts places_for(const char *path) {
    struct facts places = {0};
    char *file = realpath(path, NULL), *current = getcwd(NULL, 0);
    facts_set(&places, "here", file ? dirname(file) : current ? current : ".");
    set_path(&places, "lib", install_path("lib/gauntlet"));
    set_path(&places, "suites", install_path(SUITES_PART));
    free(current);
    free(file);
    return places;
}

bool suite_read(const char *path, enum suite_mode mode, const struct facts *overrides,
                struct suite *suite, struct error *error) {
    struct document document;
    struct facts places = places_for(path);
    struct scope scope = {.fixed = &places,
                          .mode = mode,
                          .overrides = overrides,
                          .folder = facts_get(&places, "here")};
    *suite = (struct suite){0};
    bool read = document_read(path, &document, error) &&
                check_overrides(&document, overrides, error) &&
                read_root(document.root, scope, suite, error);
    document_free(&document);
    facts_free(&places);
    return read;
}

void suite_free(struct suite *suite) {
    free(suite->description);
    vector_each(benchmark, &suite->benchmarks) suite_benchmark_free(benchmark);
    vector_free(&suite->benchmarks);
    vector_each(variant, &suite->variants) {
        free(variant->name);
        free(variant->allocator);
        string_list_free(&variant->environment);
    }
    vector_free(&suite->variants);
    string_list_free(&suite->allocators);
    string_list_free(&suite->revisions);
    free(suite->build);
    criteria_free(&suite->criteria);
    *suite = (struct suite){0};
}
