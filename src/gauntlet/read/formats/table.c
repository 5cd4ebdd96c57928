// A plain CSV or TSV with a sample in each row: a benchmark, a variant and a value.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/table_header.h"
#include "read/scan/bounds.h"

#include <ctype.h>

struct table {
    struct reader *reader;
    struct table_header header;
    struct csv csv;
    size_t last_line; // of the header or a row
    size_t rows;
    struct facts spellings[ROLE_VARIANT + 1]; // the first of each name, by its lower-case form
    struct buffer settings;                   // of the row, as in "threads=4"
    bool named[ROLE_VARIANT + 1]; // whether the first row had a benchmark, and a variant
};

static const char *cell(const struct table *table, enum role role) {
    return csv_field(&table->csv, table->header.columns[role]);
}

static bool read_direction(struct table *table, const struct value_column *column, const char *unit,
                           struct place *place) {
    const char *better = cell(table, ROLE_BETTER);
    bool as_header = place->metric == column->metric && unit == column->unit;
    place->leaning = word_among(better, "higher bigger larger more") ? LEANS_HIGHER
                     : *better                                       ? LEANS_LOWER
                     : as_header                                     ? column->leaning
                                                                     : LEANS_AS_NAMED;
    return !*better || place->leaning == LEANS_HIGHER || word_among(better, "lower smaller less") ||
           reader_error(table->reader, "\"%s\" is not \"lower\" or \"higher\"", better);
}

// A column of units speaks for the columns of values that state none themselves.
static const char *unit_of(const struct table *table, const struct value_column *column) {
    const char *stated = cell(table, ROLE_UNIT), *of_times = cell(table, ROLE_TIME_UNIT);
    if (*stated && (!*column->unit || table->header.values.count == 1)) return stated;
    bool is_time = strstr(column->metric, "time") ||
                   word_among(column->metric, "latency elapsed duration wall user sys system") ||
                   column->leaning == LEANS_UNNAMED;
    return *of_times && !*column->unit && is_time ? of_times : column->unit;
}

static bool read_value(struct table *table, const struct value_column *column,
                       struct place *place) {
    struct reader *reader = table->reader;
    const char *text = csv_field(&table->csv, column->column), *rest = "";
    if (!is_digit(*text) && means_missing(text)) {
        if (strcasestr(text, "nan") || strcasestr(text, "inf"))
            result_note(reader->result, "Values of %s that are NaN or infinite were left out.",
                        reader->name);
        return true;
    }
    struct number number;
    const char *unit = unit_of(table, column);
    if (strchr(text, ':') && number_parse_clock(text, &number))
        unit = "s";
    else if (!csv_read_number(&table->csv, reader, text, &number, &rest))
        return false;
    bool rounded = *rest && !rest[1] && !*number_scan_multiplier(rest, &number);
    if (*rest && !rounded) {
        if (!unit_is_known(rest) && !text_equal(rest, unit) && !text_equal(rest, "%"))
            return reader_error(reader, "\"%s\" is not a number, or its unit is unknown", text);
        unit = rest;
    }
    place->metric = *cell(table, ROLE_METRIC) && table->header.values.count == 1
                        ? cell(table, ROLE_METRIC)
                        : column->metric;
    place->unit = unit_named(unit);
    return read_direction(table, column, unit, place) &&
           reader_add(reader, place, number.value, rounded ? number.step : 0);
}

static bool is_total(const struct table *table) {
    static const char statistics[] = "sum mean median avg min max stddev";
    const char *benchmark = cell(table, ROLE_BENCHMARK), *variant = cell(table, ROLE_VARIANT);
    if (csv_is_total(benchmark) || csv_is_total(variant)) return true;
    // A spreadsheet puts the word in the first column, whatever that holds.
    if (!*benchmark && !*variant) return csv_is_total(csv_field(&table->csv, 0));
    // These may be real names, but not beside a blank where other rows have a name.
    if (!*variant && table->named[ROLE_VARIANT]) return word_among(benchmark, statistics);
    return !*benchmark && table->named[ROLE_BENCHMARK] && word_among(variant, statistics);
}

// "Parse" beside "parse" is more likely a slip in a typed table than another benchmark.
static void check_spelling(struct table *table, enum role role) {
    const char *name = cell(table, role);
    char *plain = xstrndup(name, strlen(name) - text_ends_with(name, "."));
    for (char *at = plain; *at; at++) *at = (char)tolower((unsigned char)*at);
    const char *first = facts_get(&table->spellings[role], plain);
    if (!first) facts_set(&table->spellings[role], plain, name);
    if (first && !text_equal(first, name))
        result_warn(table->reader->result, "similar-names",
                    "%s has both \"%s\" and \"%s\", which are kept apart. If they are one, spell "
                    "them alike.",
                    table->reader->name, first, name);
    free(plain);
}

static bool add_row(struct table *table) {
    struct reader *reader = table->reader;
    if (is_total(table)) {
        result_note(reader->result, "Rows of totals in %s were left out.", reader->name);
        return true;
    }
    for (enum role role = ROLE_BENCHMARK; role <= ROLE_VARIANT; role++) {
        if (!table->rows) table->named[role] = *cell(table, role) != '\0';
        if (table->named[role] != (*cell(table, role) != '\0'))
            return reader_error(reader, "some rows name their %s and some do not; fill in each",
                                role == ROLE_VARIANT ? "variant" : "benchmark");
    }
    table->rows++;
    buffer_truncate(&table->settings, 0);
    for (size_t i = 0; i < table->header.settings.count; i++) {
        const char *value = csv_field(&table->csv, table->header.settings.items[i]);
        if (*value)
            buffer_printf(&table->settings, "%s%s=%s", table->settings.length ? "/" : "",
                          table->header.setting_names.items[i], value);
    }
    struct place place = {.host = cell(table, ROLE_HOST),
                          .group = table->settings.data,
                          .benchmark = table->named[ROLE_BENCHMARK] ? cell(table, ROLE_BENCHMARK)
                                                                    : "benchmark",
                          .side = reader_side(reader),
                          .variant = cell(table, ROLE_VARIANT)};
    reader_fact(reader, FACT_HOST, place.host);
    size_t known = reader->series.count;
    vector_each(column, &table->header.values) {
        if (!read_value(table, column, &place)) return false;
    }
    for (enum role role = ROLE_BENCHMARK; role <= ROLE_VARIANT && reader->series.count > known;
         role++)
        check_spelling(table, role);
    return true;
}

// A row of units may stand under the header.
static bool read_units(struct table *table) {
    if (table->rows || *cell(table, ROLE_BENCHMARK) || *cell(table, ROLE_VARIANT)) return false;
    vector_each(column, &table->header.values) {
        const char *unit = csv_field(&table->csv, column->column);
        unit += *unit == '(' || *unit == '[';
        if (means_missing(unit)) continue;
        free(column->unit);
        column->unit = xstrndup(unit, strcspn(unit, ")]"));
        column->leaning = leaning_of(column->metric, column->unit);
    }
    return true;
}

// Prose, a comment, a rule, or a row with no values.
static bool read_other_line(struct table *table, bool attached) {
    struct reader *reader = table->reader;
    const struct csv *csv = &table->csv;
    struct table_header header = {0};
    if (table_header_parse(&header, reader->lines.text)) {
        table_header_free(&table->header);
        table->header = header;
        table->csv.separator = header.separator;
        table->last_line = reader->lines.number;
        return true;
    }
    reader_notice_side(reader);
    const char *text = skip_blanks(reader->lines.text);
    if (*text == '#' && csv_filled(csv) != table->header.width) return true;
    if (!text[strspn(text, "-:| \t")] || read_units(table)) {
        if (attached && *text) table->last_line = reader->lines.number;
        return true;
    }
    bool is_sentence = csv->separator == ' ' || strstr(text, ", ");
    if (csv->fields.count >= table->header.width && csv_filled(csv) <= table->header.width &&
        (attached || !is_sentence)) {
        table->last_line = reader->lines.number;
        return add_row(table);
    }
    size_t numbers = 0;
    struct number number;
    vector_each(field, &csv->fields) numbers += number_parse(*field, &number);
    if (!numbers || (!attached && is_sentence)) return true;
    return reader_error(reader,
                        "%zu fields, but the header has %zu; quote a field that holds the "
                        "separator",
                        csv_filled(csv), table->header.width);
}

static bool read_line(struct table *table) {
    struct reader *reader = table->reader;
    struct lines *lines = &reader->lines;
    bool attached = table->last_line + 1 == lines->number;
    if (!*lines->text) lines->keep_quotes = false;
    if (!csv_read_row(&table->csv, reader)) return false;
    if (!csv_filled(&table->csv)) return true;
    bool has_number = false;
    vector_each(column, &table->header.values) {
        const char *text = csv_field(&table->csv, column->column);
        // In prose, a number may follow the second comma too, but words follow it.
        struct number number;
        const char *rest = number_scan(text, &number);
        has_number |= rest && (attached || strlen(text) < 16 || !*rest || unit_is_known(rest));
    }
    if (!has_number || csv_filled(&table->csv) > table->header.width)
        return read_other_line(table, attached);
    if (table->csv.separator == ' ' && csv_filled(&table->csv) < table->header.width)
        return reader_error(reader, "a cell is missing, and with no separators it is not clear "
                                    "which; write - in its place");
    table->last_line = lines->number;
    return add_row(table);
}

// Leaves the reader before the first row.
static void find_header(struct table *table) {
    struct reader *reader = table->reader;
    struct lines *lines = &reader->lines;
    size_t rows = 0;
    while (lines->number < MOST_LEADING_LINES && rows < MOST_ROWS_BEFORE_HEADER &&
           lines_next(lines)) {
        if (!table_header_parse(&table->header, lines->text)) {
            rows += table_header_assume(&table->header, "", lines->text);
            table_header_free(&table->header);
            reader_notice_side(reader);
            continue;
        }
        table->last_line = lines->number;
        lines->keep_quotes = lines->depth == 0;
        return;
    }
    lines_free(lines);
    *lines = lines_over(&reader->text);
    reader_forget_side(reader);
    struct buffer above = {0};
    while (lines_next(lines) &&
           !table_header_assume(&table->header, buffer_text(&above), lines->text)) {
        reader_notice_side(reader);
        buffer_truncate(&above, 0);
        buffer_puts(&above, lines->text);
    }
    buffer_free(&above);
    lines->next = lines->start;
    table->last_line = --lines->number;
}

static void survey_numbers(struct table *table) {
    const struct lines *lines = &table->reader->lines;
    // Between commas, a number with a comma of its own needs quotes.
    if (table->csv.separator == ',' && !strchr(lines->next, '"')) return;
    struct lines ahead = {.next = lines->next, .end = lines->end};
    while (lines_next(&ahead)) {
        csv_split(&table->csv, ahead.text);
        vector_each(column, &table->header.values) {
            csv_survey_number(&table->csv, csv_field(&table->csv, column->column));
        }
    }
    lines_free(&ahead);
}

static bool read_table(struct reader *reader) {
    struct table table = {.reader = reader};
    reader->sections.may_be_comments = true;
    find_header(&table);
    table.csv.separator = table.header.separator;
    survey_numbers(&table);
    if (table.header.unknown.length)
        result_note(reader->result,
                    "Columns of %s that were not read: %s. Rows that differ only there are "
                    "samples of one series.",
                    reader->name, table.header.unknown.data);
    bool ok = true;
    while (ok && lines_next(&reader->lines)) ok = read_line(&table);
    table_header_free(&table.header);
    csv_free(&table.csv);
    for (size_t i = 0; i < COUNT_OF(table.spellings); i++) facts_free(&table.spellings[i]);
    buffer_free(&table.settings);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct table_header header = {0};
    enum claim claim = CLAIM_NONE;
    if (table_header_parse(&header, lines->text))
        claim = CLAIM_SURE;
    else if (table_header_assume(&header, "", lines->text))
        claim = CLAIM_WEAK;
    table_header_free(&header);
    return claim;
}

const struct format table_format = {"a table of values", claim, read_table};
