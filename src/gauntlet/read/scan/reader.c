#include "read/scan/reader.h"

#include "base/text.h"
#include "read/scan/bounds.h"
#include "read/scan/heading.h"

#include <float.h>
#include <math.h>

// A key is these names, each followed by a NUL.
enum {
    HOST,
    GROUP,
    BENCHMARK,
    SIDE,
    VARIANT,
    METRIC,
    SECTION,
    KEY_PARTS = SECTION + SECTION_LEVELS
};

void reader_format_error(struct reader *reader, size_t line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    if (line)
        error_format(reader->error, "%s:%zu: %s", reader->name, line, text);
    else
        error_format(reader->error, "%s: %s", reader->name, text);
    free(text);
}

static size_t find_or_add(struct reader *reader, const struct place *place) {
    const char *parts[KEY_PARTS] = {place->host, place->group,   place->benchmark,
                                    place->side, place->variant, place->metric};
    // Rows that name their own variants need no heading to tell them apart.
    for (size_t level = 0; level < SECTION_LEVELS && place->side && !*or_empty(place->variant);
         level++)
        parts[SECTION + level] = reader->sections.headings[level];
    buffer_truncate(&reader->key, 0);
    for (size_t i = 0; i < KEY_PARTS; i++) {
        const char *part = or_empty(parts[i]);
        buffer_append(&reader->key, part, *part ? strlen(part) + 1 : 1);
    }
    size_t key = index_add_bytes(&reader->keys, reader->key.data, reader->key.length);
    if (key < reader->series.count) return key;
    size_t unit = index_add(&reader->units, or_empty(place->unit.name));
    enum leaning leaning = place->leaning == LEANS_AS_NAMED
                               ? leaning_of(or_empty(place->metric), or_empty(place->unit.name))
                               : place->leaning;
    struct series series = {.unit = index_key(&reader->units, unit),
                            .better = leaning == LEANS_HIGHER ? HIGHER_IS_BETTER : LOWER_IS_BETTER,
                            .direction_assumed = leaning == LEANS_UNNAMED,
                            .direction_unknown = leaning == LEANS_UNKNOWN};
    schema_init(&series_schema, &series);
    vector_push(&reader->series, series);
    return key;
}

bool reader_count(struct reader *reader, size_t more_samples, size_t series_in_all) {
    reader->sample_count += more_samples;
    if (reader->sample_count > MOST_SAMPLES)
        return reader_error(reader, "past the limit of %d samples; split the file", MOST_SAMPLES);
    if (series_in_all > MOST_SERIES)
        return reader_error(reader, "past the limit of %d series; split the file", MOST_SERIES);
    return true;
}

struct series *reader_add(struct reader *reader, const struct place *place, double value,
                          double step) {
    size_t key = find_or_add(reader, place);
    struct series *series = &reader->series.items[key];
    if (!reader_count(reader, 1, reader->series.count)) return NULL;
    if (!text_equal(series->unit, or_empty(place->unit.name))) {
        reader_format_error(reader, reader->lines.number,
                            "\"%s\" has the unit \"%s\" here and \"%s\" above; give it one unit",
                            or_empty(place->benchmark), or_empty(place->unit.name), series->unit);
        return NULL;
    }
    if (place->unit.name) {
        value = unit_apply(place->unit, value);
        step = unit_apply(place->unit, step);
    }
    if (!isfinite(value)) {
        reader_format_error(reader, reader->lines.number, "a value is too large to hold");
        return NULL;
    }
    series_add(series, value, NO_ROUND)->step = step < FLT_MAX ? (float)step : 0;
    return series;
}

struct series *reader_add_summary(struct reader *reader, const struct place *place, double value,
                                  double step) {
    struct series *series = reader_add(reader, place, value, step);
    if (series) series->summary_only = true;
    return series;
}

void reader_add_failure(struct reader *reader, const struct place *place,
                        enum failure_reason reason, const char *detail) {
    struct place run = *place;
    run.metric = NULL;
    struct pending_failure failure = {find_or_add(reader, &run), reason, xstrdup(detail)};
    vector_push(&reader->failures, failure);
}

void reader_fact(struct reader *reader, const char *key, const char *value) {
    if (!value || !*value) return;
    const char *known = facts_get(&reader->facts, key);
    if (!known)
        facts_set(&reader->facts, key, value);
    else if (!text_equal(known, value))
        index_add(&reader->varying_facts, key);
}

void reader_notice_side(struct reader *reader) {
    enum heading kind = heading_parse(reader->lines.text, &reader->heading);
    sections_notice(&reader->sections, &reader->lines, kind, reader->heading.data);
    if (kind != HEADING_SIDE) return;
    squeeze(&reader->side, reader->heading.data, reader->heading.length);
    reader->side_depth = reader->lines.depth;
}

void reader_forget_side(struct reader *reader) {
    buffer_truncate(&reader->side, 0);
    sections_free(&reader->sections);
}

bool reader_has_heading(const struct reader *reader) {
    return reader->side.length && reader->side_depth <= reader->lines.depth;
}

const char *reader_side(const struct reader *reader) {
    static const char *const by_depth[] = {"", "quoted", "quoted twice", "quoted earlier"};
    unsigned depth = reader->lines.depth;
    if (reader_has_heading(reader)) return reader->side.data;
    return by_depth[depth < COUNT_OF(by_depth) ? depth : COUNT_OF(by_depth) - 1];
}

static void split_key(const struct reader *reader, size_t key, const char *parts[KEY_PARTS]) {
    const char *part = index_key(&reader->keys, key);
    for (size_t i = 0; i < KEY_PARTS; i++, part += *part ? strlen(part) + 1 : 1) parts[i] = part;
}

struct naming {
    bool several_hosts, several_sides;
    bool divides[SECTION_LEVELS]; // headings of that level name variants
    struct facts first_groups;    // of each benchmark that has one
    struct index shared_names;    // benchmarks of several groups
    struct buffer benchmark, variant;
};

// Whether some series would pool results from under two headings of this level.
static bool divides(const struct reader *reader, size_t level) {
    struct index rest = {0}; // the keys, up to that heading
    VECTOR(const char *) headings = {0};
    bool found = false;
    for (size_t key = 0; key < reader->series.count && !found; key++) {
        const char *parts[KEY_PARTS];
        split_key(reader, key, parts);
        const char *heading = parts[SECTION + level];
        // Results above the first "#" heading are a variant too, but prose above others is not.
        bool counts_anyway =
            *parts[SIDE] || (level + 1 < SECTION_LEVELS && !reader->sections.may_be_comments);
        if (!*heading && !counts_anyway) continue;
        size_t number = index_add_bytes(&rest, parts[0], (size_t)(heading - parts[0]));
        if (number < headings.count)
            found = !text_equal(headings.items[number], heading);
        else
            vector_push(&headings, heading);
    }
    index_free(&rest);
    vector_free(&headings);
    return found;
}

static void survey(const struct reader *reader, struct naming *naming) {
    const char *first[KEY_PARTS], *parts[KEY_PARTS];
    if (reader->series.count) split_key(reader, 0, first);
    for (size_t level = 0; level < SECTION_LEVELS && reader->sections.seen_any; level++)
        naming->divides[level] = divides(reader, level);
    for (size_t key = 0; key < reader->series.count; key++) {
        split_key(reader, key, parts);
        if (!text_equal(parts[HOST], first[HOST])) naming->several_hosts = true;
        if (!text_equal(parts[SIDE], first[SIDE])) naming->several_sides = true;
        if (!*parts[GROUP]) continue;
        const char *group = facts_get(&naming->first_groups, parts[BENCHMARK]);
        if (!group)
            facts_set(&naming->first_groups, parts[BENCHMARK], parts[GROUP]);
        else if (!text_equal(group, parts[GROUP]))
            index_add(&naming->shared_names, parts[BENCHMARK]);
    }
}

static void join(struct buffer *name, const char *part) {
    if (name->length && *part) buffer_putc(name, '/');
    buffer_puts(name, part);
}

static void name_side(struct naming *naming, const char *parts[KEY_PARTS]) {
    struct buffer *name = &naming->variant;
    bool divided = naming->several_sides;
    const char *outermost = "unmarked";
    if (naming->several_sides) join(name, parts[SIDE]);
    for (size_t level = 0; level < SECTION_LEVELS; level++) {
        const char *heading = parts[SECTION + level];
        bool ends_side = *heading == ENDS_SIDE;
        if (*heading && !parts[SIDE][0] && text_equal(outermost, "unmarked"))
            outermost = heading + ends_side;
        if (!naming->divides[level]) continue;
        if (ends_side) buffer_truncate(name, 0);
        join(name, heading + ends_side);
        divided = true;
    }
    if (divided && !name->length) join(name, *parts[SIDE] ? parts[SIDE] : outermost);
}

// Sets the names of the benchmark and the variant, and returns the metric's.
static const char *settle_names(const struct reader *reader, size_t key, struct naming *naming) {
    const char *parts[KEY_PARTS];
    split_key(reader, key, parts);
    buffer_truncate(&naming->benchmark, 0);
    if (naming->several_hosts) join(&naming->benchmark, parts[HOST]);
    if (index_find(&naming->shared_names, parts[BENCHMARK]) != NOT_FOUND)
        join(&naming->benchmark, parts[GROUP]);
    join(&naming->benchmark, parts[BENCHMARK]);
    buffer_truncate(&naming->variant, 0);
    name_side(naming, parts);
    join(&naming->variant, parts[VARIANT]);
    return parts[METRIC];
}

static void move_series(struct series *from, struct series *into) {
    if (into->samples.count) {
        vector_each(sample, &from->samples) vector_push(&into->samples, *sample);
        return;
    }
    into->samples = from->samples;
    schema_copy(&series_schema, into, from);
    *from = (struct series){0};
}

void reader_finish(struct reader *reader) {
    struct result *result = reader->result;
    struct naming naming = {0};
    survey(reader, &naming);
    for (size_t key = 0; key < reader->series.count; key++) {
        struct series *series = &reader->series.items[key];
        const char *metric = settle_names(reader, key, &naming);
        result_variant(result, naming.variant.data);
        if (series->direction_unknown && index_find(&result->metrics, metric) == NOT_FOUND)
            result_note(result,
                        "%s does not say which way is better for \"%s\". It is shown as a cost, "
                        "and a gate cannot tell if it moves.",
                        reader->name, metric);
        if (series->samples.count)
            move_series(series, result_series(result, naming.benchmark.data, naming.variant.data,
                                              metric, series->unit, series->better));
    }
    vector_each(failure, &reader->failures) {
        settle_names(reader, failure->key, &naming);
        result_fail(result, naming.benchmark.data, naming.variant.data, NO_ROUND, failure->reason,
                    failure->detail, NULL);
    }
    for (size_t i = 0; i < facts_count(&reader->facts); i++) {
        const char *key = facts_key(&reader->facts, i);
        if (index_find(&reader->varying_facts, key) == NOT_FOUND)
            facts_set(result_environment(result), key, facts_value(&reader->facts, i));
    }
    facts_free(&naming.first_groups);
    index_free(&naming.shared_names);
    buffer_free(&naming.benchmark);
    buffer_free(&naming.variant);
}

void reader_free(struct reader *reader) {
    vector_each(series, &reader->series) vector_free(&series->samples);
    vector_each(failure, &reader->failures) free(failure->detail);
    vector_free(&reader->series);
    vector_free(&reader->failures);
    index_free(&reader->keys);
    index_free(&reader->units);
    facts_free(&reader->facts);
    index_free(&reader->varying_facts);
    lines_free(&reader->lines);
    buffer_free(&reader->text);
    buffer_free(&reader->key);
    buffer_free(&reader->side);
    buffer_free(&reader->heading);
    sections_free(&reader->sections);
}

const char *name_uniquely(struct taken_names *taken, const char *name) {
    size_t wanted = index_add(&taken->names, name), given = wanted;
    while (given < taken->uses.count) {
        char *numbered = xformat("%s (%zu)", name, ++taken->uses.items[wanted]);
        given = index_add(&taken->names, numbered);
        free(numbered);
    }
    vector_push(&taken->uses, 1);
    return index_key(&taken->names, given);
}

void taken_names_free(struct taken_names *taken) {
    index_free(&taken->names);
    vector_free(&taken->uses);
}
