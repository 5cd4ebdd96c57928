// Google Benchmark's JSON. Each repetition is a sample; aggregates stand in only where the file
// has no repetitions.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/json.h"

// What a numeric key of an entry is. Any other is one of the user's counters.
static const struct field {
    const char *key;
    const char *unit; // NULL if it describes the run, or is read apart
    enum leaning leaning;
} fields[] = {
    {.key = "real_time"},
    {.key = "cpu_time"},
    {.key = "iterations"},
    {.key = "threads"},
    {.key = "repetitions"},
    {.key = "repetition_index"},
    {.key = "family_index"},
    {.key = "per_family_instance_index"},
    {"bytes_per_second", "B/s", LEANS_HIGHER},
    {"items_per_second", "1/s", LEANS_HIGHER},
    {"max_bytes_used", "B", LEANS_LOWER},
    {"total_allocated_bytes", "B", LEANS_LOWER},
    {"net_heap_growth", "B", LEANS_LOWER},
    {"allocs_per_iter", "", LEANS_LOWER},
};

struct entry {
    const struct json *json;
    const struct json *stddev; // for a mean: the entry with the deviations, or NULL
    const char *benchmark;
    bool is_mean;
};

static bool add(struct reader *reader, const struct entry *entry, const struct json *value,
                struct unit unit, enum leaning leaning) {
    struct place place = {
        .benchmark = entry->benchmark, .metric = json_key(value), .unit = unit, .leaning = leaning};
    struct series *series = reader_add(reader, &place, value->number, 0);
    if (!series) return false;
    series->one_process = series->samples.count > 1;
    if (entry->is_mean) series->summary_only = true;
    const struct json *stddev = json_member(entry->stddev, place.metric);
    if (json_is(stddev, IS_NUMBER)) series->stddev = unit_apply(unit, stddev->number);
    return true;
}

static bool read_counter(struct reader *reader, const struct entry *entry,
                         const struct json *value) {
    const char *key = json_key(value);
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++)
        if (*key == *field->key && text_equal(key, field->key))
            return !field->unit ||
                   add(reader, entry, value, (struct unit){field->unit, 1, 1}, field->leaning);
    return add(reader, entry, value, unit_named(""), LEANS_AS_NAMED);
}

static bool read_values(struct reader *reader, const struct entry *entry) {
    const struct json *real, *cpu, *unit_name;
    if (!json_optional(reader, entry->json, "real_time", IS_NUMBER, &real) ||
        !json_optional(reader, entry->json, "cpu_time", IS_NUMBER, &cpu) ||
        !json_optional(reader, entry->json, "time_unit", IS_STRING, &unit_name))
        return false;
    struct unit unit = unit_named(unit_name ? unit_name->text : "ns");
    if (!text_equal(unit.name, "s"))
        return reader_error(reader, "time_unit \"%s\" is not ns, us, ms or s", unit.name);
    if (real && !add(reader, entry, real, unit, LEANS_LOWER)) return false;
    if (cpu && !add(reader, entry, cpu, unit, LEANS_LOWER)) return false;
    json_each_member(value, entry->json) {
        if (value->kind == IS_NUMBER && !read_counter(reader, entry, value)) return false;
    }
    return true;
}

// The entry named BASE_`aggregate` among the few that follow a mean, or NULL.
static const struct json *find_sibling(const struct json *list, const struct json *mean,
                                       const char *base, const char *aggregate) {
    enum { REACH = 3 };
    char *wanted = xformat("%s_%s", base, aggregate);
    const struct json *found = NULL, *next = json_after(mean);
    for (int i = 0; i < REACH && !found && next < json_after(list); i++, next = json_after(next))
        if (text_equal(json_text(next, "name"), wanted)) found = next;
    free(wanted);
    return found;
}

struct report {
    struct reader *reader;
    const struct json *list;
    struct index seen; // benchmarks that have had an entry
    struct buffer base;
};

// The kind of an aggregate, such as "mean", leaving its benchmark's name in `base`; NULL for a
// repetition. Before version 1.5 only the name tells, and a benchmark may itself end in "_mean".
static const char *aggregate_kind(struct report *report, const struct json *entry,
                                  const char *name) {
    const char *type = json_text(entry, "run_type"), *mark = strrchr(name, '_');
    if (type && !word_among(type, "aggregate")) return NULL;
    if (!mark) return type ? "" : NULL;
    const char *kind = mark + 1;
    buffer_truncate(&report->base, 0);
    buffer_append(&report->base, name, (size_t)(mark - name));
    const char *base = report->base.data;
    if (type || word_among(kind, "BigO RMS")) return kind;
    if (!word_among(kind, "mean median stddev cv")) return NULL;
    bool has_base = index_find(&report->seen, base) != NOT_FOUND;
    return has_base || find_sibling(report->list, entry, base, "stddev") ? kind : NULL;
}

static bool read_entry(struct report *report, const struct json *json) {
    struct reader *reader = report->reader;
    const struct json *name;
    if (!json_require(reader, json, IS_OBJECT, "a benchmark") ||
        !json_required(reader, json, "name", IS_STRING, &name))
        return false;
    if (json_member(json, "runs"))
        return reader_error(reader, "this is another tool's JSON, not Google Benchmark's");
    struct entry entry = {.json = json, .benchmark = name->text};
    const char *aggregate = aggregate_kind(report, json, name->text);
    if (aggregate) {
        entry.benchmark = buffer_text(&report->base);
        if (!text_equal(aggregate, "mean") ||
            index_find(&report->seen, entry.benchmark) != NOT_FOUND)
            return true;
        entry.is_mean = true;
        entry.stddev = find_sibling(report->list, json, entry.benchmark, "stddev");
    }
    index_add(&report->seen, entry.benchmark);
    if (json_is(json_member(json, "error_occurred"), IS_TRUE)) {
        const char *message = json_text(json, "error_message");
        reader_add_failure(reader, &(struct place){.benchmark = entry.benchmark}, FAILURE_EXIT,
                           message ? message : "reported an error");
        return true;
    }
    if (!json_is(json_member(json, "skipped"), IS_TRUE)) return read_values(reader, &entry);
    result_note(reader->result, "%s was skipped in %s.", entry.benchmark, reader->name);
    return true;
}

static void read_context(struct reader *reader, const struct json *context) {
    static const char *const names[][2] = {
        {"host_name", FACT_HOST},
        {"num_cpus", "cpus"},
        {"mhz_per_cpu", FACT_MHZ},
        {"cpu_scaling_enabled", "cpu-scaling"},
        {"aslr_enabled", "aslr"},
        {"library_version", "library-version"},
        {"library_build_type", "library-build"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct json *value = json_member(context, names[i][0]);
        if (!value) continue;
        char *text = json_show(value);
        reader_fact(reader, names[i][1], text);
        free(text);
    }
}

bool read_google_benchmark(struct reader *reader, const struct json *root) {
    struct report report = {.reader = reader};
    bool ok = json_required(reader, root, "benchmarks", IS_ARRAY, &report.list);
    string_set(&reader->result->criteria.main_metric, "real_time");
    read_context(reader, json_member(root, "context"));
    json_each_item(entry, report.list) ok = ok && read_entry(&report, entry);
    index_free(&report.seen);
    buffer_free(&report.base);
    return ok;
}
