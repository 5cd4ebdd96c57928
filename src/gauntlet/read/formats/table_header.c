#include "read/formats/table_header.h"

#include "base/text.h"
#include "read/scan/bounds.h"

// The earlier a name, the better its claim.
static const char *const role_names[ROLES][12] = {
    [ROLE_BENCHMARK] = {"benchmark", "benchmark_name", "bench", "test", "test_name", "workload",
                        "case", "operation", "program", "name"},
    [ROLE_VARIANT] = {"variant", "variant_name", "allocator", "config", "configuration", "build",
                      "version", "implementation", "kernel", "label", "command"},
    [ROLE_METRIC] = {"metric"},
    [ROLE_UNIT] = {"unit", "units"},
    [ROLE_BETTER] = {"better", "direction"},
    [ROLE_HOST] = {"host", "hostname", "machine"},
};

static const char value_names[] =
    "value result measurement time wall wall_time elapsed duration runtime latency seconds "
    "user sys system cpu_time real_time memory rss peak_rss max_rss score rate throughput ops";

// Cuts the unit off "Time (ms)", "time [ms]" or "time_ms", and returns it; "" if there is none.
static const char *cut_unit(char *name) {
    static const char *const brackets[][2] = {{"(", ")"}, {"[", "]"}, {"\uff08", "\uff09"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        char *open = strstr(name, brackets[i][0]);
        char *close = open ? strstr(open, brackets[i][1]) : NULL;
        if (!close) continue;
        *open = *close = '\0';
        return open + strlen(brackets[i][0]);
    }
    char *gap = NULL;
    for (char *at = name; *at; at++)
        if (strchr("_- ", *at)) gap = at;
    // In "time_min", the last word is more likely a minimum.
    if (!gap || !unit_is_known(gap + 1) || word_among(gap + 1, "min")) return "";
    *gap = '\0';
    return gap + 1;
}

// Names the column's metric and unit, and returns whether its name shows that it holds values.
static bool name_values(const char *name, struct value_column *value) {
    char *stem = xstrdup(name);
    const char *unit = cut_unit(stem);
    struct buffer key = {0};
    const char *metric = csv_column_key(&key, stem);
    if (!*unit && (unit_is_known(stem) || strchr(stem, '/'))) unit = metric = stem;
    bool is_known = word_among(metric, value_names) || sounds_like_rate(metric) ||
                    (unit_is_known(unit) && !word_among(unit, "min"));
    value->metric = xstrdup(*metric ? metric : "value");
    value->unit = xstrdup(unit);
    value->is_rate = sounds_like_rate(metric);
    free(stem);
    buffer_free(&key);
    return is_known;
}

static void value_free(struct value_column *value) {
    free(value->metric);
    free(value->unit);
}

void table_header_free(struct table_header *header) {
    vector_each(value, &header->values) value_free(value);
    vector_free(&header->values);
    buffer_free(&header->unknown);
    *header = (struct table_header){0};
}

static size_t find_role(const string_list *keys, enum role role) {
    for (const char *const *name = role_names[role]; *name; name++)
        for (size_t i = 0; i < keys->count; i++)
            if (*keys->items[i] == **name && text_equal(keys->items[i], *name)) return i;
    return NOT_FOUND;
}

static size_t count_names(const struct table_header *header) {
    return (header->columns[ROLE_BENCHMARK] != NOT_FOUND) +
           (header->columns[ROLE_VARIANT] != NOT_FOUND);
}

static void assign_columns(struct table_header *header, const struct csv *csv) {
    string_list keys = {0};
    struct buffer key = {0};
    header->separator = csv->separator;
    header->width = csv_filled(csv);
    size_t plain_value = NOT_FOUND;
    for (size_t i = 0; i < header->width; i++) {
        string_list_add(&keys, csv_column_key(&key, csv_field(csv, i)));
        if (text_equal(buffer_text(&key), "value")) plain_value = i;
    }
    for (enum role role = 0; role < ROLES; role++) header->columns[role] = find_role(&keys, role);
    for (size_t i = 0; count_names(header) && i < header->width; i++) {
        bool has_role = false;
        for (enum role role = 0; role < ROLES; role++) has_role |= header->columns[role] == i;
        if (has_role || !*csv_field(csv, i)) continue;
        // Beside "value", a column such as "time" says when it was taken.
        struct value_column value = {.column = i};
        if (name_values(csv_field(csv, i), &value) &&
            (plain_value == NOT_FOUND || plain_value == i)) {
            vector_push(&header->values, value);
            continue;
        }
        value_free(&value);
        buffer_printf(&header->unknown, "%s%s", header->unknown.length ? ", " : "",
                      csv_field(csv, i));
    }
    string_list_free(&keys);
    buffer_free(&key);
}

static bool is_usable(const struct table_header *header) {
    size_t names = count_names(header);
    // Any sentence splits at its spaces, so such a header must be all known words.
    if (header->separator == ' ' && (names < 2 || header->unknown.length)) return false;
    return names && header->values.count;
}

bool table_header_parse(struct table_header *header, const char *text) {
    struct csv csv = {0};
    bool found = false;
    for (const char *separator = CSV_SEPARATORS; *separator && !found; separator++) {
        enum { MOST_WORDS = 12 };
        csv.separator = *separator;
        if (!strchr(text, *separator) || !csv_split(&csv, text) ||
            csv_filled(&csv) > (*separator == ' ' ? MOST_WORDS : MOST_COLUMNS))
            continue;
        assign_columns(header, &csv);
        found = is_usable(header);
        if (!found) table_header_free(header);
    }
    csv_free(&csv);
    return found;
}

bool table_header_assume(struct table_header *header, const char *above, const char *text) {
    struct csv csv = {0};
    struct number number;
    bool found = false;
    for (const char *separator = "\t;,"; *separator && !found; separator++) {
        csv.separator = *separator;
        found = csv_split(&csv, text) && csv_filled(&csv) == 3 && *csv_field(&csv, 0) &&
                *csv_field(&csv, 1) && !number_parse(csv_field(&csv, 1), &number) &&
                number_parse(csv_field(&csv, 2), &number);
    }
    if (found) {
        *header = (struct table_header){.separator = csv.separator, .width = 3};
        for (enum role role = 0; role < ROLES; role++)
            header->columns[role] = role <= ROLE_VARIANT ? role : NOT_FOUND;
        bool is_header = csv_split(&csv, above) && csv_filled(&csv) == 3;
        struct value_column value = {.column = 2};
        name_values(is_header ? csv_field(&csv, 2) : "", &value);
        vector_push(&header->values, value);
    }
    csv_free(&csv);
    return found;
}
