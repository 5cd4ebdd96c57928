#include "suite/entries.h"

#include "suite/benchmark.h"
#include "trial/readings.h"

#include <string.h>

enum { MOST_BENCHMARKS = 10000, MOST_LOOPS = 8 };

// An entry of `benchmarks`, being turned into a benchmark for each combination of its `for`.
struct entry_reader {
    const struct node *root, *entry, *loops;
    struct scope scope;
    struct facts row;
    struct index *names;
    struct suite *suite;
    struct error *error;
};

static bool add_benchmark(struct entry_reader *reader) {
    struct suite *suite = reader->suite;
    if (suite->benchmarks.count == MOST_BENCHMARKS)
        return node_fail(reader->entry, reader->error, "a suite may have at most %d; split it",
                         MOST_BENCHMARKS);
    vector_push(&suite->benchmarks, (struct suite_benchmark){0});
    struct suite_benchmark *benchmark = vector_last(&suite->benchmarks);
    const struct node *variants = scope_choose(&reader->scope, node_get(reader->root, "variants"));
    if (!benchmark_read(reader->entry, reader->root, suite->has_builds ? variants : NULL,
                        &reader->scope, benchmark, reader->error))
        return false;
    for (size_t i = 0; reader->loops && i < reader->loops->pairs.count; i++) {
        const char *name = reader->loops->pairs.items[i].key->text;
        facts_set(&benchmark->plan.parameters, name, facts_get(&reader->row, name));
    }
    return index_add(reader->names, benchmark->plan.name) == suite->benchmarks.count - 1 ||
           node_fail(reader->entry, reader->error, "two are called \"%s\"; %s",
                     benchmark->plan.name,
                     reader->loops ? "use the variables of `for` in the name" : "rename one");
}

// Gives each loop from `loop` on its values in turn. A list gives NAME; a mapping, NAME.label too.
static bool add_combinations(struct entry_reader *reader, size_t loop) {
    if (!reader->loops || loop == reader->loops->pairs.count) return add_benchmark(reader);
    const char *name = reader->loops->pairs.items[loop].key->text;
    const struct node *values = reader->loops->pairs.items[loop].value;
    if (!values->items.count && !values->pairs.count)
        return node_fail(values, reader->error, "expected a list of values, such as [1, 10, 100]");

    char *label = xformat("%s.label", name);
    bool added = true;
    for (size_t i = 0; added && i < values->items.count + values->pairs.count; i++) {
        struct pair value = values->kind == NODE_MAP
                                ? values->pairs.items[i]
                                : (struct pair){values->items.items[i], values->items.items[i]};
        added = expect_text(value.key, reader->error) && expect_scalar(value.value, reader->error);
        if (!added) break;
        facts_set(&reader->row, name, value.key->text);
        facts_set(&reader->row, label, value.value->text);
        added = add_combinations(reader, loop + 1);
    }
    free(label);
    return added;
}

static bool read_entry(struct entry_reader *reader) {
    reader->loops = node_get(reader->entry, "for");
    reader->scope.variables = node_get(reader->entry, "variables");
    reader->scope.fixed = &reader->row;
    if (reader->loops && reader->loops->pairs.count > MOST_LOOPS)
        return node_fail(reader->loops, reader->error, "at most %d variables", MOST_LOOPS);
    bool read = check_variables(reader->loops, reader->error) &&
                check_variables(reader->scope.variables, reader->error) &&
                add_combinations(reader, 0);
    facts_free(&reader->row);
    return read;
}

static bool check_controls(const struct node *root, const struct suite *suite,
                           const struct index *names, struct error *error) {
    vector_each(control, &suite->criteria.controls) {
        if (!check_among(node_get(root, "controls"), "no benchmark is called", *control, names,
                         error))
            return false;
    }
    return true;
}

static bool check_main_metric(const struct node *root, const struct suite *suite,
                              struct error *error) {
    const char *metric = suite->criteria.main_metric;
    if (!metric) return true;
    struct index metrics = {0};
    vector_each(benchmark, &suite->benchmarks) {
        reading_list readings = readings_foreseen(&benchmark->plan, true);
        vector_each(reading, &readings) index_add(&metrics, reading->metric);
        vector_free(&readings);
    }
    bool known =
        check_among(node_get(root, "main-metric"), "no metric is called", metric, &metrics, error);
    index_free(&metrics);
    return known;
}

// A name that an allocator is part of is known only once -a has been applied.
static bool check_baseline(const struct node *root, const struct suite *suite,
                           struct error *error) {
    const char *baseline = suite->criteria.baseline;
    struct index names = {0};
    vector_each(variant, &suite->variants)
        if (variant->name) index_add(&names, variant->name);
    bool known =
        !baseline || strchr(baseline, '/') || !suite->variants.count ||
        index_count(&names) < suite->variants.count ||
        check_among(node_get(root, "baseline"), "no variant is called", baseline, &names, error);
    index_free(&names);
    return known;
}

bool entries_read(const struct node *root, const struct scope *scope, struct suite *suite,
                  struct error *error) {
    const struct node *entries = node_get(root, "benchmarks");
    if (!fields_require(root, "the suite", "benchmarks", entries, error) ||
        !expect_list(entries, MOST_BENCHMARKS, error))
        return false;
    struct index names = {0};
    bool read = true;
    vector_each(entry, &entries->items) {
        read = read && read_entry(&(struct entry_reader){.root = root,
                                                         .entry = *entry,
                                                         .scope = scope_within(scope),
                                                         .names = &names,
                                                         .suite = suite,
                                                         .error = error});
    }
    read = read && check_controls(root, suite, &names, error) &&
           check_main_metric(root, suite, error) && check_baseline(root, suite, error);
    index_free(&names);
    return read;
}
