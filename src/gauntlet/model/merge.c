#include "model/merge.h"

#include "base/text.h"
#include "model/naming.h"

#include <math.h>

// An input, with the names that its variants will have. A side gives a part for each variant.
struct part {
    const struct result *from;
    const char *variant; // of a side: the one that this part takes; else NULL
    const char *path;
    string_list names;
    bool named_after_file;
    uint32_t first_source;
};

struct merger {
    struct result *into;
    VECTOR(struct part) parts;
    const regex_t *only;
    const char *machine_key; // the fact that joins benchmarks' names, or NULL
    bool mixed_units;        // some metric has more than one unit or direction
    bool keeps_inputs;       // their samples are copied, not moved
    bool was_busy;           // an input had the warning busy-machine
    struct index batches;    // the runs of each race that each series already has
    struct index measures;   // benchmark and metric, to the first series of `firsts`
    VECTOR(const struct series *) firsts;
};

static const char *new_name(const struct part *part, const char *variant) {
    size_t id = part->variant ? 0 : index_find(&part->from->variants, variant);
    return id < part->names.count ? part->names.items[id] : variant;
}

// Whether some variant would pool inputs that disagree on a fact.
static bool pools_across(const struct merger *merger, const char *key) {
    struct facts seen = {0};
    bool differs = false;
    vector_each(part, &merger->parts) {
        const char *value = facts_get(&part->from->sources.items[0].environment, key);
        if (!value) continue;
        vector_each(name, &part->names) {
            const char *before = facts_get(&seen, *name);
            differs = differs || (before && !text_equal(before, value));
            facts_set(&seen, *name, value);
        }
    }
    facts_free(&seen);
    return differs;
}

static char *benchmark_name(const struct merger *merger, const struct part *part,
                            const char *benchmark) {
    const struct facts *environment = &part->from->sources.items[0].environment;
    const char *machine = merger->machine_key ? facts_get(environment, merger->machine_key) : NULL;
    const char *variant = part->variant ? bare_variant(part->from, part->variant) : "";
    return xformat("%s%s%s%s%s", machine ? machine : "", machine ? "/" : "", variant,
                   *variant ? "/" : "", benchmark);
}

static bool takes(const struct part *part, const char *variant) {
    return !part->variant || text_equal(part->variant, variant);
}

// The benchmark's new name, or NULL if it is left out.
static char *selected(const struct merger *merger, const struct part *part, const char *benchmark) {
    char *name = benchmark_name(merger, part, benchmark);
    if (!merger->only || regexec(merger->only, name, 0, NULL, 0) == 0 ||
        (part->variant && regexec(merger->only, benchmark, 0, NULL, 0) == 0))
        return name;
    vector_each(control, &merger->into->criteria.controls) {
        if (text_equal(*control, name)) return name;
    }
    free(name);
    return NULL;
}

// Whether these very runs were merged before: counted twice, they would narrow every interval.
static bool is_repeat(struct merger *merger, const struct series *into, const struct part *part,
                      const struct series *from) {
    if (merger->parts.count == 1 || from->samples.count == 0) return false;
    const char *race = part->from->sources.items[from->samples.items[0].source].race;
    if (!race) race = part->path; // other tools' equal figures may be chance, unless in one file
    double sum = 0;
    vector_each(sample, &from->samples) sum += sample->value;
    char *key = xformat("%p %zu %a %s", (const void *)into, from->samples.count, sum, race);
    size_t known = index_count(&merger->batches), number = index_add(&merger->batches, key);
    free(key);
    return number < known;
}

static bool has_mixed_units(const struct merge_input *inputs, size_t count) {
    struct facts units[2] = {0}; // of each metric, by direction
    bool mixed = false;
    for (const struct merge_input *input = inputs; input < inputs + count; input++) {
        vector_each(each, &input->result->series) {
            const struct series *series = *each;
            const char *unit = facts_get(&units[series->better], series->metric);
            if (!unit) facts_set(&units[series->better], series->metric, series->unit);
            mixed = mixed || (unit ? !text_equal(unit, series->unit)
                                   : facts_get(&units[!series->better], series->metric) != NULL);
        }
    }
    facts_free(&units[LOWER_IS_BETTER]);
    facts_free(&units[HIGHER_IS_BETTER]);
    return mixed;
}

static bool check_unit(struct merger *merger, const struct series *into, const struct part *part,
                       const struct series *from, struct error *error) {
    uint32_t key[] = {into->benchmark_id, into->metric_id};
    size_t number = index_add_bytes(&merger->measures, key, sizeof key);
    if (number == merger->firsts.count) vector_push(&merger->firsts, into);
    const struct series *first = merger->firsts.items[number];
    if (text_equal(first->unit, from->unit) && first->better == from->better) return true;
    static const char *const better[] = {"lower", "higher"};
    return error_set(error,
                     "%s: %s of %s is in \"%s\" with %s better, but was in \"%s\" with %s better "
                     "before; give both the same unit, or leave it out with --only",
                     part->path ? part->path : "the result", from->metric, into->benchmark,
                     from->unit, better[from->better], first->unit, better[first->better]);
}

static void pool(struct series *into, struct series *from, uint32_t first_source, bool may_take) {
    size_t before = into->samples.count;
    bool fresh = before == 0;
    bool all_of_tree = from->tree && (fresh || into->tree);
    schema_copy(&series_schema, into, from);
    into->tree = all_of_tree;
    if (!fresh) into->total = into->stddev = NAN;
    if (from->processes > into->processes) into->processes = from->processes;
    if (from->alpha > 0 && (into->alpha == 0 || from->alpha < into->alpha))
        into->alpha = from->alpha;
    if (fresh && may_take) {
        into->samples = from->samples;
        from->samples = (__typeof__(from->samples)){0};
    }
    vector_each(sample, &from->samples) vector_push(&into->samples, *sample);
    for (size_t i = before; i < into->samples.count; i++)
        into->samples.items[i].source += first_source;
}

static bool merge_series(struct merger *merger, const struct part *part, struct error *error) {
    vector_each(each, &part->from->series) {
        struct series *from = *each;
        char *benchmark =
            takes(part, from->variant) ? selected(merger, part, from->benchmark) : NULL;
        if (!benchmark) continue;
        struct series *into = result_series(merger->into, benchmark,
                                            part->names.items[part->variant ? 0 : from->variant_id],
                                            from->metric, from->unit, from->better);
        free(benchmark);
        if (merger->mixed_units && !check_unit(merger, into, part, from, error)) return false;
        if (is_repeat(merger, into, part, from))
            result_warn(merger->into, "duplicate",
                        "%s repeats runs that an earlier file holds; they count once.", part->path);
        else // Only mixed units can fail a merge, which must then leave its inputs whole.
            pool(into, from, part->first_source, !merger->mixed_units && !merger->keeps_inputs);
    }
    return true;
}

// Gives a record's benchmarks and variants their merged names. False if it is left out.
static bool rename_record(const struct merger *merger, const struct part *part,
                          const struct schema *schema, void *record) {
    each_field(field, schema) {
        char **name = field_in(record, field), *renamed = NULL;
        if (field->schema != &text_schema || !*name) continue;
        if (text_equal(field->key, "variant") && !takes(part, *name)) return false;
        if (text_equal(field->key, "benchmark") && !(renamed = selected(merger, part, *name)))
            return false;
        if (text_equal(field->key, "unlimited")) renamed = benchmark_name(merger, part, *name);
        if (text_equal(field->key, "variant") || text_equal(field->key, "baseline"))
            renamed = xstrdup(new_name(part, *name));
        if (renamed) string_set(name, renamed);
        free(renamed);
    }
    return true;
}

// Lists are joined. Of any other value, the first input's is kept.
static void merge_field(const struct merger *merger, const struct part *part,
                        const struct schema_field *field) {
    struct any_list *into = field_in(merger->into, field);
    const struct any_list *from = field_in(part->from, field);
    const struct schema *item = field->schema->item;
    if (!item && schema_is_absent(field->schema, into)) schema_copy(field->schema, into, from);
    for (size_t i = 0; item && i < from->count; i++) {
        void *record = schema_append(item, into);
        schema_copy(item, record, from->items + i * item->size);
        if (rename_record(merger, part, item, record)) continue;
        schema_free(item, record);
        into->count--;
    }
}

static void merge_records(struct merger *merger, const struct part *part) {
    struct result *into = merger->into;
    vector_each(failure, &part->from->failures) {
        if (!takes(part, failure->variant)) continue;
        char *benchmark = selected(merger, part, failure->benchmark);
        if (benchmark)
            result_fail(into, benchmark, new_name(part, failure->variant), failure->round,
                        failure->reason, failure->detail, failure->stderr_tail);
        free(benchmark);
    }
    for (size_t i = 0; i < facts_count(&part->from->commands); i++) {
        char *benchmark = selected(merger, part, facts_key(&part->from->commands, i));
        if (benchmark) facts_set(&into->commands, benchmark, facts_value(&part->from->commands, i));
        free(benchmark);
    }
    vector_each(warning, &part->from->warnings) {
        // Keep one busy-machine warning: the others differ only in their figures.
        bool is_busy = text_equal(warning->code, "busy-machine");
        if (!is_busy || !merger->was_busy)
            warning_add(&into->warnings, warning->code, warning->text);
        merger->was_busy |= is_busy;
    }
    vector_each(note, &part->from->notes) result_note(into, "%s", *note);
    each_field(field, &result_schema) {
        // Blame explains how a file's own variants differ, which sides do not ask.
        if (!part->variant || !text_equal(field->key, "blame")) merge_field(merger, part, field);
    }
    result_name_growth(into);
    facts_fill(&into->extras, &part->from->extras);
}

static void merge_variants_and_sources(struct result *into, struct part *part, bool first) {
    for (size_t i = 0; i < part->names.count; i++) {
        struct facts *details = result_variant(into, part->names.items[i]);
        if (part->named_after_file) facts_set(details, DETAIL_FILE, part->path);
        if (!part->variant) facts_fill(details, &part->from->details.items[i]);
    }
    if (!first && part[-1].from == part->from) {
        part->first_source = part[-1].first_source;
        return;
    }
    part->first_source = first ? 0 : (uint32_t)into->sources.count;
    for (size_t i = 0; i < part->from->sources.count; i++) {
        const struct source *from = &part->from->sources.items[i];
        uint32_t number = first && i == 0 ? 0 : result_add_source(into);
        struct source *source = &into->sources.items[number];
        string_set(&source->name, from->name ? from->name : part->path);
        string_set(&source->race, from->race);
        facts_fill(&source->environment, &from->environment);
    }
}

static void merge_criteria(const struct merger *merger, const struct part *part) {
    struct criteria *into = &merger->into->criteria;
    const struct criteria *from = &part->from->criteria;
    if (part == merger->parts.items && !part->variant && from->baseline)
        string_set(&into->baseline, new_name(part, from->baseline));
    if (!into->main_metric) string_set(&into->main_metric, from->main_metric);
    if (into->margin == DEFAULT_MARGIN) into->margin = from->margin;
    vector_each(control, &from->controls) {
        char *name = benchmark_name(merger, part, *control);
        criteria_add_control(into, name);
        free(name);
    }
    vector_each(gate, &from->gates) criteria_add_gate(into, gate->metric, gate->limit);
}

// A control that the user names is one under each of a side's variants.
static void add_named_controls(const struct merger *merger, const string_list *controls) {
    for (size_t i = 0; controls && i < controls->count; i++) {
        bool renamed = false;
        vector_each(part, &merger->parts) {
            if (!part->variant ||
                index_find(&part->from->benchmarks, controls->items[i]) == NOT_FOUND)
                continue;
            char *name = benchmark_name(merger, part, controls->items[i]);
            criteria_add_control(&merger->into->criteria, name);
            free(name);
            renamed = true;
        }
        if (!renamed) criteria_add_control(&merger->into->criteria, controls->items[i]);
    }
}

static bool merge_parts(struct merger *merger, const string_list *controls, struct error *error) {
    merger->machine_key = pools_across(merger, FACT_HOST)  ? FACT_HOST
                          : pools_across(merger, FACT_CPU) ? FACT_CPU
                                                           : NULL;
    if (merger->machine_key)
        result_note(merger->into,
                    "Results of different machines are not pooled: each benchmark's name starts "
                    "with its %s.",
                    merger->machine_key);
    vector_each(part, &merger->parts) merge_criteria(merger, part);
    add_named_controls(merger, controls);
    vector_each(part, &merger->parts) {
        merge_variants_and_sources(merger->into, part, part == merger->parts.items);
        if (!merge_series(merger, part, error)) return false;
        merge_records(merger, part);
    }
    return true;
}

static void add_parts(struct merger *merger, const struct merge_input *inputs, size_t count,
                      bool as_sides) {
    for (size_t i = 0; i < count; i++) {
        const struct result *from = inputs[i].result;
        struct part part = {.from = from, .path = inputs[i].path};
        size_t variants = index_count(&from->variants);
        // A side with no results is still a side, which lacks every benchmark.
        for (size_t id = 0; as_sides && (id == 0 || id < variants); id++) {
            part.variant = variants ? index_key(&from->variants, id) : UNNAMED_VARIANT;
            part.named_after_file = !inputs[i].label && !from->label;
            part.names = (string_list){0};
            vector_push(&part.names, name_side(inputs, count, i));
            vector_push(&merger->parts, part);
        }
        if (as_sides) continue;
        part.names = name_variants(inputs, count, i, &part.named_after_file);
        vector_push(&merger->parts, part);
    }
    if (as_sides)
        result_note(merger->into,
                    "The files hold the same variants, so each variant is compared "
                    "with itself. To pool repeats of one race, give them one --label.");
}

// Whether merging this file alone would keep every series under the name that it has.
static bool is_merged_already(const struct merge_input *input) {
    const struct result *result = input->result;
    return input->path && !input->label && !result->label && !result->failures.count &&
           !result->growth.count && index_find(&result->variants, UNNAMED_VARIANT) == NOT_FOUND;
}

// Takes the result itself: a copy is dear for a file of very many benchmarks.
static struct result *adopt(struct merge_input *input, const string_list *controls) {
    struct result *result = input->result;
    input->result = NULL;
    vector_each(source, &result->sources) {
        if (!source->name) string_set(&source->name, input->path);
    }
    for (size_t i = 0; controls && i < controls->count; i++)
        criteria_add_control(&result->criteria, controls->items[i]);
    return result;
}

struct result *result_merge(struct merge_input *inputs, size_t count, struct merge_options options,
                            struct error *error) {
    bool mixed_units = has_mixed_units(inputs, count);
    if (count == 1 && !options.only && !options.keep_inputs && !mixed_units &&
        is_merged_already(inputs))
        return adopt(inputs, options.controls);
    struct result *into = result_new();
    struct merger merger = {.into = into,
                            .only = options.only,
                            .mixed_units = mixed_units,
                            .keeps_inputs = options.keep_inputs};
    add_parts(&merger, inputs, count, inputs_are_sides(inputs, count, options.baseline));
    if (count == 1) {
        string_set(&into->label, inputs->label ? inputs->label : inputs->result->label);
        string_set(&into->invocation, inputs->result->invocation);
        into->has_seed = inputs->result->has_seed;
        into->seed = inputs->result->seed;
    }
    bool ok = merge_parts(&merger, options.controls, error);

    vector_each(part, &merger.parts) string_list_free(&part->names);
    vector_free(&merger.parts);
    index_free(&merger.batches);
    index_free(&merger.measures);
    vector_free(&merger.firsts);
    if (ok) return into;
    result_free(into);
    return NULL;
}

struct result *result_labelled(struct result *result, const char *label) {
    struct error error;
    struct merge_input input = {result, NULL, label};
    struct result *labelled = result_merge(&input, 1, (struct merge_options){0}, &error);
    // Only mixed units fail a merge, and one race has none. If it did fail, keep the samples.
    if (!labelled) return result;
    result_free(result);
    return labelled;
}
