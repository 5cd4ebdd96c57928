#include "read/formats/table_header.h"

#include "base/text.h"
#include "read/scan/bounds.h"

// If a header has two names for one role, the earlier in this list gets it.
static const char *const role_names[ROLES][12] = {
    [ROLE_BENCHMARK] = {"benchmark", "benchmark_name", "bench", "test", "test_name", "workload",
                        "case", "operation", "program", "name"},
    [ROLE_VARIANT] = {"variant", "variant_name", "allocator", "config", "configuration", "build",
                      "version", "implementation", "kernel", "label", "command"},
    [ROLE_METRIC] = {"metric"},
    [ROLE_UNIT] = {"unit", "units"},
    [ROLE_TIME_UNIT] = {"time_unit", "time_units", "timeunit"},
    [ROLE_BETTER] = {"better", "direction"},
    [ROLE_HOST] = {"host", "hostname", "machine"},
};

// Cuts the last word off a name, and returns it; NULL if the name is one word.
static char *cut_last_word(char *name) {
    char *last = NULL;
    for (char *at = name + (*name != '\0'); *at; at++)
        if (csv_starts_word(name, at) || (strchr("_-. ", at[-1]) && !strchr("_-. ", *at)))
            last = at;
    if (!last) return NULL;
    char *word = xstrdup(last);
    while (last > name && strchr("_-,. ", last[-1])) last--;
    *last = '\0';
    return word;
}

// The unit of a rate that a name ends in, as "MB_s" and "opsPerSec" do; NULL if it ends in none.
static char *rate_unit(const char *name) {
    char *rest = xstrdup(name), *last = cut_last_word(rest), *unit = NULL;
    char *before = last ? cut_last_word(rest) : NULL;
    bool says_per = before && word_among(before, "per");
    char *earlier = says_per ? cut_last_word(rest) : NULL;
    const char *what = earlier ? earlier : before && !says_per ? before : rest;
    if (last && word_among(last, "s sec second") && (says_per || is_counted_per_second(what)))
        unit = text_equal(unit_named(what).name, "B") || word_among(what, "kops mops kreq krows")
                   ? xformat("%s/s", what)
                   : xstrdup("1/s");
    free(rest);
    free(last);
    free(before);
    free(earlier);
    return unit;
}

// Cuts the unit off "Time (ms)", "time [ms]", "time_ms" or "timeMs", and returns it. A rate's name,
// such as "ops_per_sec", stays whole.
static NEVER_NULL char *cut_unit(char *name) {
    static const char *const brackets[][2] = {{"(", ")"}, {"[", "]"}, {"\uff08", "\uff09"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        char *open = strstr(name, brackets[i][0]);
        char *close = open ? strstr(open, brackets[i][1]) : NULL;
        if (!close) continue;
        *open = *close = '\0';
        return xstrdup(open + strlen(brackets[i][0]));
    }
    char *unit = rate_unit(name);
    if (unit) return unit;
    char *stem = xstrdup(name), *last = cut_last_word(stem), *before = cut_last_word(stem);
    // "min" is more likely a minimum, and "ms" in "ops_per_ms" is not what is measured.
    bool is_unit = last && unit_is_known(last) && !word_among(last, "min") &&
                   !word_among(or_empty(before), "per");
    free(stem);
    free(last);
    free(before);
    return is_unit ? cut_last_word(name) : xstrdup("");
}

// "WORD_s" may be seconds spent on WORD, or WORDs a second, unless WORD is known.
static bool may_be_rate(const char *name, const char *metric, const char *unit) {
    static const char phases[] = "total build compile link parse run load init setup startup "
                                 "compress decompress encode decode render train";
    return word_among(unit, "s sec") && !strpbrk(name, "([") && !word_among(metric, phases) &&
           leaning_of(metric, "") == LEANS_UNKNOWN;
}

// Names the column's metric and unit, and returns whether its name shows that it holds values.
static bool name_values(const char *name, struct value_column *value) {
    char *stem = xstrdup(name), *unit = cut_unit(stem);
    struct buffer key = {0};
    const char *metric = csv_column_key(&key, stem);
    if (!*unit && ((unit_is_known(stem) && !word_among(stem, "min")) || strchr(stem, '/'))) {
        metric = stem;
        string_set(&unit, stem);
    }
    bool is_known = names_measurement(metric) || unit_is_known(unit) || names_measurement(unit) ||
                    word_among(metric, "user sys system");
    value->leaning = leaning_of(metric, unit);
    if (may_be_rate(name, metric, unit)) // a plural is likelier to be a count
        value->leaning = text_ends_with(metric, "s") ? LEANS_UNKNOWN : LEANS_UNNAMED;
    if (value->leaning == LEANS_UNKNOWN && word_among(unit, "s sec")) {
        metric = csv_column_key(&key, name);
        string_set(&unit, "");
    }
    value->metric = xstrdup(*metric ? metric : "value");
    value->unit = unit;
    free(stem);
    buffer_free(&key);
    return is_known;
}

static bool names_setting(const char *key) {
    return text_starts_with(key, "param") ||
           word_among(key, "threads num_threads nthreads thread_count jobs workers clients "
                           "connections concurrency "
                           "mode input dataset input_size batch_size block_size");
}

static bool names_bookkeeping(const char *key) {
    return word_among(key, "run runs round iteration iterations trial rep repeat repetition sample "
                           "samples n id index seed "
                           "date datetime timestamp commit sha note notes comment comments status");
}

static void value_free(struct value_column *value) {
    free(value->metric);
    free(value->unit);
}

void table_header_free(struct table_header *header) {
    vector_each(value, &header->values) value_free(value);
    vector_free(&header->values);
    vector_free(&header->settings);
    string_list_free(&header->setting_names);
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

// With `take_any`, a column holds values unless its name shows otherwise.
static void assign_columns(struct table_header *header, const struct csv *csv, bool take_any) {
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
        if (names_setting(keys.items[i])) {
            vector_push(&header->settings, i);
            string_list_add(&header->setting_names, keys.items[i]);
            continue;
        }
        struct value_column value = {.column = i};
        bool holds_values = name_values(csv_field(csv, i), &value) ||
                            (take_any && !names_bookkeeping(keys.items[i]));
        // Beside "value", a column such as "time" says when it was taken.
        if (holds_values && (plain_value == NOT_FOUND || plain_value == i)) {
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
        assign_columns(header, &csv, false);
        bool is_prose = *separator == ' ' || (*separator == ',' && strstr(text, ", "));
        if (!header->values.count && count_names(header) == 2 && !is_prose) {
            table_header_free(header);
            assign_columns(header, &csv, true);
        }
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
