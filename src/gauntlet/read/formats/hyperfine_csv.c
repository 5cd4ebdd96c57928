// hyperfine's CSV, which has a row of summaries for each command, and no runs.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/formats/hyperfine.h"
#include "read/scan/bounds.h"
#include "read/scan/csv.h"

#include <math.h>

struct metric {
    char *name;
    size_t mean, stddev, unit; // columns, or NOT_FOUND
};

struct sheet {
    struct csv csv;
    struct index columns; // by their keys
    VECTOR(struct metric) metrics;
    size_t command, width;
    struct taken_names commands;
};

static void forget_header(struct sheet *sheet) {
    vector_each(metric, &sheet->metrics) free(metric->name);
    vector_free(&sheet->metrics);
    index_free(&sheet->columns);
}

static size_t find_column(const struct sheet *sheet, const char *stem, const char *ending) {
    char *key = xformat("%s%s", stem, ending);
    size_t column = index_find(&sheet->columns, key);
    free(key);
    return column;
}

static void find_metrics(struct sheet *sheet) {
    static const char *const version_1[][3] = {
        {"wall", "mean", "stddev"}, {"user", "user", "?"}, {"system", "system", "?"}};
    for (size_t i = 0; i < COUNT_OF(version_1); i++) {
        size_t mean = index_find(&sheet->columns, version_1[i][1]);
        if (mean == NOT_FOUND && i == 0) break;
        if (mean == NOT_FOUND) continue;
        vector_push(&sheet->metrics,
                    (struct metric){xstrdup(version_1[i][0]), mean,
                                    index_find(&sheet->columns, version_1[i][2]), NOT_FOUND});
    }
    for (size_t i = 0; i < index_count(&sheet->columns); i++) {
        const char *key = index_key(&sheet->columns, i);
        if (!text_ends_with(key, "_mean") || text_starts_with(key, "parameter_")) continue;
        char *stem = xstrndup(key, strlen(key) - strlen("_mean"));
        struct metric metric = {xstrdup(hyperfine_metric(stem)), i,
                                find_column(sheet, stem, "_stddev"),
                                find_column(sheet, stem, "_unit")};
        vector_push(&sheet->metrics, metric);
        free(stem);
    }
}

static bool read_header(struct sheet *sheet, const char *text) {
    if (!strcasestr(text, "mean")) return false;
    struct buffer key = {0};
    bool found = false;
    for (const char *separator = CSV_SEPARATORS; *separator != ' ' && !found; separator++) {
        forget_header(sheet);
        sheet->csv.separator = *separator;
        if (!csv_split(&sheet->csv, text) || csv_filled(&sheet->csv) > MOST_COLUMNS) continue;
        sheet->width = csv_filled(&sheet->csv);
        for (size_t i = 0; i < sheet->width; i++) {
            // A repeated or empty name must still take its column's number.
            csv_column_key(&key, csv_field(&sheet->csv, i));
            if (index_find(&sheet->columns, buffer_text(&key)) != NOT_FOUND)
                buffer_printf(&key, " %zu", i);
            index_add(&sheet->columns, buffer_text(&key));
        }
        sheet->command = index_find(&sheet->columns, "command");
        if (sheet->command != NOT_FOUND) find_metrics(sheet);
        found = sheet->metrics.count > 0;
    }
    buffer_free(&key);
    return found;
}

// NAN for an empty cell.
static bool read_cell(struct sheet *sheet, struct reader *reader, size_t column, double *value) {
    const char *cell = csv_field(&sheet->csv, column), *rest;
    struct number number;
    *value = NAN;
    if (means_missing(cell)) return true;
    if (!csv_read_number(&sheet->csv, reader, cell, &number, &rest)) return false;
    *value = number.value;
    return !*rest || reader_error(reader, "\"%s\" is not a bare number, as hyperfine writes", cell);
}

static bool add_row(struct sheet *sheet, struct reader *reader) {
    const char *command = csv_field(&sheet->csv, sheet->command);
    struct place place = {.benchmark = HYPERFINE_BENCHMARK,
                          .variant = name_uniquely(&sheet->commands, command)};
    struct facts *details = result_variant(reader->result, place.variant);
    facts_set(details, DETAIL_COMMAND, command);
    for (size_t i = 0; i < sheet->width; i++)
        if (text_starts_with(index_key(&sheet->columns, i), "parameter_"))
            facts_set(details, index_key(&sheet->columns, i), csv_field(&sheet->csv, i));
    vector_each(metric, &sheet->metrics) {
        double mean, stddev;
        if (!read_cell(sheet, reader, metric->mean, &mean) ||
            !read_cell(sheet, reader, metric->stddev, &stddev))
            return false;
        if (isnan(mean)) continue;
        if (!hyperfine_set_metric(reader, &place, metric->name,
                                  csv_field(&sheet->csv, metric->unit)))
            return false;
        struct series *series = reader_add(reader, &place, mean, 0);
        if (!series) return false;
        series->summary_only = true;
        series->stddev = unit_apply(place.unit, stddev);
    }
    return true;
}

static bool read_row(struct sheet *sheet, struct reader *reader) {
    struct csv *csv = &sheet->csv;
    if (!csv_read_row(csv, reader)) return false;
    size_t numbers = 0;
    struct number number;
    vector_each(field, &csv->fields) numbers += number_parse(*field, &number);
    // Prose, a row of units or a header again.
    if (!numbers) return true;
    if (csv->fields.count < sheet->width || csv_filled(csv) > sheet->width)
        return reader_error(reader,
                            "%zu fields, but the header has %zu; quote a field that holds "
                            "the separator",
                            csv->fields.count, sheet->width);
    const char *command = csv_field(csv, sheet->command);
    if (!*command) return reader_error(reader, "this row has no command");
    if (!csv_is_total(command)) return add_row(sheet, reader);
    result_note(reader->result, "Rows of totals in %s were left out.", reader->name);
    return true;
}

static void sheet_free(struct sheet *sheet) {
    forget_header(sheet);
    csv_free(&sheet->csv);
    taken_names_free(&sheet->commands);
}

static bool read_sheet(struct reader *reader) {
    struct sheet sheet = {0};
    struct lines *lines = &reader->lines;
    while (lines_next(lines) && !read_header(&sheet, lines->text)) {
    }
    struct lines ahead = {.next = lines->next, .end = lines->end};
    while (lines_next(&ahead)) {
        csv_split(&sheet.csv, ahead.text);
        vector_each(metric, &sheet.metrics) {
            csv_survey_number(&sheet.csv, csv_field(&sheet.csv, metric->mean));
            csv_survey_number(&sheet.csv, csv_field(&sheet.csv, metric->stddev));
        }
    }
    lines_free(&ahead);
    bool ok = true;
    while (ok && lines_next(lines)) ok = read_row(&sheet, reader);
    sheet_free(&sheet);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct sheet sheet = {0};
    bool found = read_header(&sheet, lines->text);
    sheet_free(&sheet);
    return found ? CLAIM_SURE : CLAIM_NONE;
}

const struct format hyperfine_csv_format = {"hyperfine's CSV", claim, read_sheet};
