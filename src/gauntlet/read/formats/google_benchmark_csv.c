// Google Benchmark's CSV (--benchmark_format=csv), with the names that its JSON gets.
#include "base/text.h"
#include "read/formats/formats.h"
#include "read/scan/csv.h"

struct sheet {
    struct reader *reader;
    struct csv csv;
    string_list header;
    struct index seen; // benchmarks that have had a row
};

static bool is_column(const char *heading, const char *key) {
    struct buffer spelled = {0};
    bool same = text_equal(csv_column_key(&spelled, heading), key);
    buffer_free(&spelled);
    return same;
}

static bool split_header(struct csv *csv, const char *text) {
    static const char *const keys[] = {"name", "iterations", "real_time", "cpu_time", "time_unit"};
    if (!strcasestr(text, "iterations")) return false;
    for (const char *separator = "\t;,"; *separator; separator++) {
        csv->separator = *separator;
        size_t found = 0;
        bool splits = csv_split(csv, text);
        for (size_t i = 0; splits && i < csv->fields.count; i++)
            for (size_t key = 0; key < COUNT_OF(keys); key++)
                found += is_column(csv_field(csv, i), keys[key]);
        if (found == COUNT_OF(keys)) return true;
    }
    return false;
}

static const char own_columns[] = "name iterations real_time cpu_time time_unit bytes_per_second "
                                  "items_per_second label error_occurred error_message";

// Any other column is one of the user's counters, and keeps its spelling.
static void read_header(struct sheet *sheet) {
    struct buffer key = {0};
    string_list_free(&sheet->header);
    for (size_t i = 0; i < csv_filled(&sheet->csv); i++) {
        const char *heading = csv_field(&sheet->csv, i);
        string_list_add(&sheet->header, word_among(csv_column_key(&key, heading), own_columns)
                                            ? key.data
                                            : heading);
    }
    buffer_free(&key);
}

static const char *cell_of(const struct sheet *sheet, const char *column) {
    for (size_t i = 0; i < sheet->header.count; i++)
        if (text_equal(sheet->header.items[i], column)) return csv_field(&sheet->csv, i);
    return "";
}

// NULL for a column that holds no measurements.
static const char *unit_of(const struct sheet *sheet, const char *column) {
    if (word_among(column, "real_time cpu_time")) return cell_of(sheet, "time_unit");
    if (text_equal(column, "bytes_per_second")) return "B/s";
    if (text_equal(column, "items_per_second")) return "1/s";
    return word_among(column, own_columns) || !*column ? NULL : "";
}

static bool read_cell(struct sheet *sheet, struct place place, size_t column, bool is_mean) {
    struct reader *reader = sheet->reader;
    place.metric = sheet->header.items[column];
    const char *cell = csv_field(&sheet->csv, column), *unit = unit_of(sheet, place.metric), *rest;
    struct number number;
    bool is_remark = !word_among(place.metric, own_columns) && !number_scan(cell, &number);
    if (!unit || means_missing(cell) || is_remark) return true;
    place.unit = unit_named(unit);
    if (word_among(place.metric, "real_time cpu_time") && !text_equal(place.unit.name, "s"))
        return reader_error(reader, "time_unit \"%s\" is not ns, us, ms or s", unit);
    place.leaning = LEANS_AS_NAMED;
    if (!csv_read_number(&sheet->csv, reader, cell, &number, &rest)) return false;
    if (*rest) return reader_error(reader, "\"%s\" is not a number", cell);
    struct series *series = reader_add(reader, &place, number.value, 0);
    if (!series) return false;
    series->one_process = !is_mean && series->samples.count > 1;
    series->summary_only |= is_mean;
    return true;
}

static bool read_row(struct sheet *sheet) {
    struct reader *reader = sheet->reader;
    const char *name = cell_of(sheet, "name"), *mark = strrchr(name, '_');
    struct place place = {.benchmark = name, .side = reader_side(reader)};
    if (word_among(cell_of(sheet, "error_occurred"), "true")) {
        reader_add_failure(reader, &place, FAILURE_EXIT, cell_of(sheet, "error_message"));
        return true;
    }
    if (csv_is_total(name) || (mark && word_among(mark + 1, "median stddev cv BigO RMS")))
        return true;
    // The mean stands in only where the repetitions were left out.
    bool is_mean = text_equal(mark, "_mean");
    char *base = xstrndup(name, is_mean ? (size_t)(mark - name) : strlen(name));
    bool ok = true, is_spare = is_mean && index_find(&sheet->seen, base) != NOT_FOUND;
    if (!is_mean) index_add(&sheet->seen, base);
    place.benchmark = base;
    for (size_t column = 0; ok && !is_spare && column < sheet->header.count; column++)
        ok = read_cell(sheet, place, column, is_mean);
    free(base);
    return ok;
}

static void survey_numbers(struct sheet *sheet) {
    struct lines ahead = {.next = sheet->reader->lines.next, .end = sheet->reader->lines.end};
    while (lines_next(&ahead)) {
        csv_split(&sheet->csv, ahead.text);
        for (size_t i = 0; i < sheet->header.count; i++)
            if (unit_of(sheet, sheet->header.items[i]))
                csv_survey_number(&sheet->csv, csv_field(&sheet->csv, i));
    }
    lines_free(&ahead);
}

static bool read_sheet(struct reader *reader) {
    enum { FEWEST_FIELDS = 5 };
    struct sheet sheet = {.reader = reader};
    struct csv *csv = &sheet.csv;
    string_set(&reader->result->criteria.main_metric, "real_time");
    bool ok = true;
    for (char separator = 0; ok && lines_next(&reader->lines);) {
        const char *text = reader->lines.text;
        if (split_header(csv, text)) {
            read_header(&sheet);
            if (!separator) survey_numbers(&sheet);
            separator = csv->separator;
            continue;
        }
        csv->separator = separator;
        if (separator) csv_split(csv, text); // a quote may still be open
        bool is_row = separator && csv->fields.count >= FEWEST_FIELDS;
        if (is_row)
            ok = csv_read_row(csv, reader) && (!*cell_of(&sheet, "name") || read_row(&sheet));
        if (!is_row) reader_notice_side(reader);
    }
    csv_free(csv);
    string_list_free(&sheet.header);
    index_free(&sheet.seen);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    struct csv csv = {0};
    bool is_header = split_header(&csv, lines->text);
    csv_free(&csv);
    return is_header ? CLAIM_SURE : CLAIM_NONE;
}

const struct format google_benchmark_csv_format = {"Google Benchmark's CSV", claim, read_sheet};
