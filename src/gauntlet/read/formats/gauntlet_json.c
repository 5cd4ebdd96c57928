// Our own result file (docs/result-format.md). What was measured is read back whole; conclusions
// are left for the judge to reach again.
#include "base/text.h"
#include "base/units.h"
#include "read/formats/formats.h"
#include "read/scan/json.h"

#include <float.h>
#include <limits.h>
#include <math.h>

enum { NEWEST_VERSION = 1 };

// Any other key at the top is kept as it is.
static const char known_keys[] =
    "format version generator invocation seed label environment sources variants commands baseline "
    "main_metric margin controls series failures notes conclusion comparisons overall "
    "unmatched environment_differences gate warnings memory_curves";

struct own_file {
    struct reader *reader;
    struct result *result;
    const struct json *root;
    bool has_source;
    struct index races;            // "" for none
    VECTOR(uint32_t) race_sources; // the first source of each race
};

static bool whole_number(struct reader *reader, const struct json *value, const char *what,
                         double least, double most) {
    if (!json_require(reader, value, IS_NUMBER, what)) return false;
    double number = value->number;
    return (number >= least && number <= most && number == floor(number)) ||
           reader_error(reader, "%s must be a whole number from %.0f to %.0f", what, least, most);
}

static bool read_round(struct reader *reader, const struct json *value, int32_t *round) {
    *round = NO_ROUND;
    if (!value || value->kind == IS_NULL) return true;
    if (!whole_number(reader, value, "a round", NO_ROUND, INT32_MAX - 1)) return false;
    *round = (int32_t)value->number;
    return true;
}

static bool read_optional_number(struct reader *reader, const struct json *object, const char *key,
                                 double *number) {
    const struct json *value;
    if (!json_optional(reader, object, key, IS_NUMBER, &value)) return false;
    if (value) *number = value->number;
    return true;
}

static void read_facts(const struct json *object, const char *except, struct facts *facts) {
    json_each_member(member, object) {
        if (member->kind == IS_NULL || text_equal(json_key(member), except)) continue;
        char *text = json_show(member);
        facts_set(facts, json_key(member), text);
        free(text);
    }
}

// A value of the wrong type is left absent: the samples are still worth a report.
static void read_value(const struct json *json, const struct schema *schema, void *value) {
    bool is_number = json_is(json, IS_NUMBER);
    if (schema->kind == SCHEMA_TEXT && json_is(json, IS_STRING)) string_set(value, json->text);
    if (schema->kind == SCHEMA_NUMBER && is_number) *(double *)value = json->number;
    if (schema->kind == SCHEMA_COUNT && is_number)
        *(unsigned *)value = (unsigned)fmin(fmax(json->number, 0), UINT_MAX);
    if (schema->kind == SCHEMA_FLAG && json_is(json, IS_TRUE)) *(bool *)value = true;
    if (schema->kind == SCHEMA_FACTS) read_facts(json, NULL, value);
    each_field(field, schema)
        read_value(json_member(json, field->key), field->schema, field_in(value, field));
    if (schema->kind != SCHEMA_LIST) return;
    json_each_item(item, json) {
        if (schema->item->kind != SCHEMA_RECORD || item->kind == IS_OBJECT)
            read_value(item, schema->item, schema_append(schema->item, value));
    }
}

// A new result comes with its first source.
static uint32_t add_source(struct own_file *file, const char *name, const char *race,
                           const struct json *environment) {
    uint32_t number = file->has_source ? result_add_source(file->result) : 0;
    file->has_source = true;
    struct source *source = &file->result->sources.items[number];
    string_set(&source->name, name);
    string_set(&source->race, race);
    facts_free(&source->environment);
    source->environment = (struct facts){0};
    read_facts(environment ? environment : json_member(file->root, "environment"), NULL,
               &source->environment);
    if (index_add(&file->races, race ? race : "") == file->race_sources.count)
        vector_push(&file->race_sources, number);
    return number;
}

static bool read_source(struct own_file *file, const struct json *entry) {
    add_source(file, json_text(entry, "name"), json_text(entry, "race"),
               json_member(entry, "environment"));
    return true;
}

// For a series that does not list its samples' sources.
static uint32_t source_of_race(struct own_file *file, const char *race) {
    size_t known = index_find(&file->races, race ? race : "");
    return known < file->race_sources.count ? file->race_sources.items[known]
                                            : add_source(file, NULL, race, NULL);
}

static bool read_variant(struct own_file *file, const struct json *entry) {
    const struct json *name;
    if (!json_required(file->reader, entry, "name", IS_STRING, &name)) return false;
    read_facts(entry, "name", result_variant(file->result, name->text));
    return true;
}

// The first item of an array that runs beside the samples, or NULL if there is no such array.
static bool beside_samples(struct reader *reader, const struct json *entry, const char *key,
                           size_t count, const struct json **first) {
    const struct json *array;
    if (!json_optional(reader, entry, key, IS_ARRAY, &array)) return false;
    *first = array ? array + 1 : NULL;
    return !array || json_count(array) == count ||
           reader_error(reader, "\"%s\" has %zu entries for %zu samples", key, json_count(array),
                        count);
}

static bool read_samples(struct own_file *file, const struct json *entry, struct series *series) {
    struct reader *reader = file->reader;
    const struct json *samples, *round, *source, *step;
    if (!json_required(reader, entry, "samples", IS_ARRAY, &samples)) return false;
    size_t count = json_count(samples);
    if (!reader_count(reader, count, file->result->series.count) ||
        !beside_samples(reader, entry, "rounds", count, &round) ||
        !beside_samples(reader, entry, "sources", count, &source) ||
        !beside_samples(reader, entry, "steps", count, &step))
        return false;
    struct sample sample = {.source = source ? 0 : source_of_race(file, json_text(entry, "race"))};
    double last_source = (double)file->result->sources.count - 1;
    json_each_item(value, samples) {
        if (!read_round(reader, round, &sample.round)) return false;
        if (round) round++;
        if (source && !whole_number(reader, source, "a source", 0, last_source)) return false;
        if (source) sample.source = (uint32_t)source++->number;
        if (step && !json_require(reader, step, IS_NUMBER, "a step")) return false;
        if (step) sample.step = (float)fmin(fabs(step++->number), FLT_MAX);
        if (value->kind == IS_NULL) continue;
        if (!json_require(reader, value, IS_NUMBER, "a sample")) return false;
        sample.value = value->number;
        vector_push(&series->samples, sample);
    }
    return true;
}

static bool read_names(struct reader *reader, const struct json *entry, struct place *place) {
    const struct json *benchmark, *variant;
    if (!json_required(reader, entry, "benchmark", IS_STRING, &benchmark) ||
        !json_required(reader, entry, "variant", IS_STRING, &variant))
        return false;
    *place = (struct place){.benchmark = benchmark->text, .variant = variant->text};
    return true;
}

static bool read_series(struct own_file *file, const struct json *entry) {
    struct reader *reader = file->reader;
    struct place place;
    const struct json *metric, *unit, *better;
    if (!read_names(reader, entry, &place) ||
        !json_required(reader, entry, "metric", IS_STRING, &metric) ||
        !json_optional(reader, entry, "unit", IS_STRING, &unit) ||
        !json_optional(reader, entry, "better", IS_STRING, &better))
        return false;
    if (better && !word_among(better->text, "lower higher"))
        return reader_error(reader, "\"better\" must be \"lower\" or \"higher\"");
    enum direction direction =
        better && word_among(better->text, "higher") ? HIGHER_IS_BETTER : LOWER_IS_BETTER;
    const char *unit_name = unit ? unit->text : "";
    struct series *series = result_series(file->result, place.benchmark, place.variant,
                                          metric->text, unit_name, direction);
    if (!text_equal(series->unit, unit_name) || series->better != direction)
        return reader_error(reader, "this series appears above with another unit or direction");
    read_value(entry, &series_schema, series);
    if (!read_optional_number(reader, entry, "alpha", &series->alpha)) return false;
    if (series->alpha < 0 || series->alpha >= 1)
        return reader_error(reader, "\"alpha\" must lie between 0 and 1");
    return read_samples(file, entry, series);
}

static bool read_failure(struct own_file *file, const struct json *entry) {
    struct place place;
    int32_t round;
    if (!read_names(file->reader, entry, &place) ||
        !read_round(file->reader, json_member(entry, "round"), &round))
        return false;
    // A reason that a later release added is still a failure.
    const char *name = json_text(entry, "reason"), *detail = json_text(entry, "detail");
    enum failure_reason reason = FAILURE_EXIT;
    if (!failure_reason_parse(name, &reason) && !detail) detail = name;
    result_fail(file->result, place.benchmark, place.variant, round, reason, detail,
                json_text(entry, "stderr"));
    return true;
}

static bool read_warning(struct own_file *file, const struct json *entry) {
    const struct json *code, *text;
    if (!json_required(file->reader, entry, "code", IS_STRING, &code) ||
        !json_required(file->reader, entry, "text", IS_STRING, &text))
        return false;
    warning_add(&file->result->warnings, code->text, text->text);
    return true;
}

static bool read_note(struct own_file *file, const struct json *entry) {
    string_list_add(&file->result->notes, entry->text);
    return true;
}

static bool read_control(struct own_file *file, const struct json *entry) {
    string_list_add(&file->result->criteria.controls, entry->text);
    return true;
}

static bool read_lists(struct own_file *file) {
    static const struct {
        const char *key, *item;
        enum json_kind kind;
        bool (*read)(struct own_file *file, const struct json *entry);
    } lists[] = {
        {"sources", "a source", IS_OBJECT, read_source},
        {"variants", "a variant", IS_OBJECT, read_variant},
        {"series", "a series", IS_OBJECT, read_series},
        {"failures", "a failure", IS_OBJECT, read_failure},
        {"warnings", "a warning", IS_OBJECT, read_warning},
        {"notes", "a note", IS_STRING, read_note},
        {"controls", "a control", IS_STRING, read_control},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct json *list;
        if (!json_optional(file->reader, file->root, lists[i].key, IS_ARRAY, &list)) return false;
        json_each_item(entry, list) {
            if (!json_require(file->reader, entry, lists[i].kind, lists[i].item) ||
                !lists[i].read(file, entry))
                return false;
        }
    }
    return true;
}

static bool read_seed(struct reader *reader, const struct json *seed) {
    struct result *result = reader->result;
    result->has_seed = seed != NULL;
    if (!seed) return true;
    if (seed->kind == IS_STRING)
        return parse_count(seed->text, 0, UINT64_MAX, &result->seed, reader->error) ||
               reader_error_at(reader, seed->line, "the seed must be a whole number");
    if (!whole_number(reader, seed, "the seed", 0, 0x1p53)) return false;
    result->seed = (uint64_t)seed->number;
    return true;
}

static bool read_settings(struct reader *reader, const struct json *root) {
    struct result *result = reader->result;
    const struct json *version, *series;
    if (!json_required(reader, root, "version", IS_NUMBER, &version)) return false;
    if (version->number > NEWEST_VERSION)
        return reader_error(reader, "a result file of version %g needs a newer gauntlet",
                            version->number);
    if (!json_required(reader, root, "series", IS_ARRAY, &series) ||
        !read_seed(reader, json_member(root, "seed")) ||
        !read_optional_number(reader, root, "margin", &result->criteria.margin))
        return false;
    if (result->criteria.margin < 0) return reader_error(reader, "the margin cannot be negative");
    string_set(&result->invocation, json_text(root, "invocation"));
    string_set(&result->label, json_text(root, "label"));
    string_set(&result->criteria.baseline, json_text(root, "baseline"));
    string_set(&result->criteria.main_metric, json_text(root, "main_metric"));
    read_facts(json_member(root, "environment"), NULL, result_environment(result));
    read_facts(json_member(root, "commands"), NULL, &result->commands);
    return true;
}

static bool is_called(const char *name, const char *slash_and_name) {
    return text_equal(name, slash_and_name + 1) || text_ends_with(name, slash_and_name);
}

// The first release told of differing output only in a warning: "BENCHMARK: the output of VARIANT
// differs from that of ...". A label or a host may have been put before those names since.
static void mark_differing_outputs(struct result *result) {
    vector_each(series, &result->series)
        if ((*series)->output_differs) return;
    vector_each(warning, &result->warnings) {
        if (!text_equal(warning->code, "output-differs")) continue;
        const char *start = strstr(warning->text, ": the output of ");
        const char *end = start ? strstr(start, " differs from that of ") : NULL;
        if (!end || end < start + strlen(": the output of ")) continue;
        char *benchmark = xformat("/%.*s", (int)(start - warning->text), warning->text);
        start += strlen(": the output of ");
        char *variant = xformat("/%.*s", (int)(end - start), start);
        vector_each(each, &result->series) {
            struct series *series = *each;
            series->output_differs |=
                is_called(series->benchmark, benchmark) && is_called(series->variant, variant);
        }
        free(variant);
        free(benchmark);
    }
}

bool read_gauntlet_json(struct reader *reader, const struct json *root) {
    struct own_file file = {.reader = reader, .result = reader->result, .root = root};
    bool ok = read_settings(reader, root) && read_lists(&file);
    index_free(&file.races);
    vector_free(&file.race_sources);
    if (!ok) return false;
    read_value(root, &result_schema, reader->result);
    result_name_growth(reader->result);
    mark_differing_outputs(reader->result);
    reader->lists_limits = json_member(root, "memory_limits") != NULL;
    json_each_member(member, root) {
        bool known = word_among(json_key(member), known_keys);
        each_field(field, &result_schema) known |= text_equal(json_key(member), field->key);
        if (known) continue;
        char *text = json_source(member);
        facts_set(&reader->result->extras, json_key(member), text);
        free(text);
    }
    return true;
}
