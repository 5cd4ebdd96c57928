#include "read/table_header.h"

#include "base/text.h"
#include "read/bounds.h"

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

void table_header_free(struct table_header *header) {
    vector_each(value, &header->values) {
        free(value->metric);
        free(value->unit);
    }
    vector_free(&header->values);
    buffer_free(&header->unknown);
    *header = (struct table_header){0};
}

// "Time (ms)", "time [ms]" and "time_ms" are all the metric "time" in "ms".
static bool parse_value_name(const char *name, struct value_column *value) {
    const char *open = strpbrk(name, "(["), *wide = strstr(name, "\uff08");
    const char *unit = open ? open + 1 : wide ? wide + strlen("\uff08") : NULL;
    const char *end = open ? open : wide, *unit_end = NULL;
    if (unit) {
        unit_end = open ? unit + strcspn(unit, ")]") : strstr(unit, "\uff09");
    } else {
        for (const char *at = name; *at; at++)
            if (strchr("_- ", *at)) end = at;
        if (end) unit = end + 1;
    }
    char *unit_name = !unit      ? xstrdup("")
                      : unit_end ? xstrndup(unit, (size_t)(unit_end - unit))
                                 : xstrdup(unit);
    struct buffer key = {0};
    if (!unit_end && !unit_is_known(unit_name))
        string_set(&unit_name, csv_column_key(&key, unit_name));
    bool has_unit = unit_end || unit_is_known(unit_name);
    char *stem = has_unit && end ? xstrndup(name, (size_t)(end - name)) : xstrdup(name);
    const char *metric = csv_column_key(&key, stem);
    bool found = word_among(metric, value_names) || (*metric && unit_is_known(unit_name));
    if (found) {
        value->metric = xstrdup(metric);
        value->unit = xstrdup(has_unit ? unit_name : text_equal(metric, "seconds") ? "s" : "");
    }
    free(stem);
    free(unit_name);
    buffer_free(&key);
    return found;
}

static size_t find_role(const string_list *keys, enum role role) {
    for (const char *const *name = role_names[role]; *name; name++)
        for (size_t i = 0; i < keys->count; i++)
            if (text_equal(keys->items[i], *name)) return i;
    return NOT_FOUND;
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
    for (size_t i = 0; i < header->width; i++) {
        bool has_role = false;
        for (enum role role = 0; role < ROLES; role++) has_role |= header->columns[role] == i;
        if (has_role || !*csv_field(csv, i)) continue;
        // Beside "value", a column such as "time" or "sample" says when it was taken.
        struct value_column value = {.column = i};
        if ((plain_value == NOT_FOUND || plain_value == i) &&
            parse_value_name(csv_field(csv, i), &value))
            vector_push(&header->values, value);
        else
            buffer_printf(&header->unknown, "%s%s", header->unknown.length ? ", " : "",
                          csv_field(csv, i));
    }
    string_list_free(&keys);
    buffer_free(&key);
}

static bool is_usable(const struct table_header *header) {
    size_t names = (header->columns[ROLE_BENCHMARK] != NOT_FOUND) +
                   (header->columns[ROLE_VARIANT] != NOT_FOUND);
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

bool table_header_assume(struct table_header *header, const char *text) {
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
        vector_push(&header->values, (struct value_column){2, xstrdup("value"), xstrdup("")});
    }
    csv_free(&csv);
    return found;
}
