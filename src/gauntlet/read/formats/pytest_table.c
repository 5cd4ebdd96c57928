// The table that pytest-benchmark prints. It gives the mean of each test's rounds, which it does
// not list. With --benchmark-compare, each name ends in its run, as in "test_a (0001_abc)" or
// "(NOW)".
#include "base/text.h"
#include "read/formats/formats.h"

#include <math.h>

struct table {
    struct reader *reader;
    struct unit unit;
    size_t width;        // the columns after the name; 0 outside a table
    size_t mean, stddev; // counted from the last column, which is 1; 0 if absent
    struct buffer name;
};

// What follows a figure, and is no column: its ratio to the best, or the unit of OPS.
static bool is_aside(const char *word) {
    return *word == '(' && text_ends_with(word, ")");
}

static const char *header_unit(const struct lines *lines) {
    return after_phrase(lines->text, "Name (time in ");
}

static bool read_header(struct table *table) {
    struct lines *lines = &table->reader->lines;
    enum { UNIT_WORD = 3 };
    table->width = table->mean = table->stddev = 0;
    for (size_t i = lines_split(lines); i-- > UNIT_WORD + 1;) {
        const char *word = lines->words.items[i];
        table->width += !is_aside(word);
        if (text_equal(word, "Mean") ||
            (text_equal(word, "Median") && !strstr(lines->text, "Mean")))
            table->mean = table->width;
        if (text_equal(word, "StdDev")) table->stddev = table->width;
    }
    const char *unit = header_unit(lines);
    table->unit = unit_named(squeeze(&table->name, unit, strcspn(unit, ")")));
    return (text_equal(table->unit.name, "s") && table->mean) ||
           reader_error(table->reader, "expected a unit of time and the column Mean or Median; or "
                                       "save the results with --benchmark-json");
}

// pytest-benchmark puts commas between thousands, whatever the locale.
static bool parse_figure(char *word, struct number *number) {
    char *out = word;
    for (const char *in = word; *in; in++)
        if (*in != ',') *out++ = *in;
    *out = '\0';
    return number_parse(word, number);
}

static bool read_row(struct table *table) {
    struct reader *reader = table->reader;
    size_t left = lines_split(&reader->lines), column = 0;
    char *const *words = reader->lines.words.items;
    struct number mean = {0}, stddev = {.value = NAN}, number = {0};
    while (left && column < table->width) {
        char *word = words[--left];
        if (is_aside(word)) continue;
        if (!parse_figure(word, &number) && !strchr(word, ';')) break; // outliers are "3;12"
        if (++column == table->mean) mean = number;
        if (column == table->stddev) stddev = number;
    }
    if (column < table->width || !left)
        return reader_error(reader,
                            "expected a name and %zu figures; if the line was wrapped, join it",
                            table->width);
    struct place place = {.side = reader_side(reader), .metric = "time", .unit = table->unit};
    char *run = words[left - 1];
    if (left > 1 && is_aside(run) && (is_digit(run[1]) || text_equal(run, "(NOW)"))) {
        run[strlen(run) - 1] = '\0';
        place.variant = run + 1;
        left--;
        // Rows are sorted by speed. The baseline is the earliest run, and "NOW" sorts after digits.
        char **baseline = &reader->result->criteria.baseline;
        if (!*baseline || strcmp(place.variant, *baseline) < 0) string_set(baseline, place.variant);
    }
    place.benchmark = squeeze(&table->name, reader->lines.text,
                              (size_t)(words[left] - reader->lines.word_storage.data));
    struct series *series = reader_add_summary(reader, &place, mean.value, mean.step);
    if (series) series->stddev = unit_apply(table->unit, stddev.value);
    return series != NULL;
}

static bool read_tables(struct reader *reader) {
    struct table table = {.reader = reader};
    bool ok = true;
    for (size_t header_line = 0; ok && lines_next(&reader->lines);) {
        const struct lines *lines = &reader->lines;
        if (header_unit(lines)) {
            ok = read_header(&table);
            header_line = lines->number;
        } else if (!*lines->text || count_rules(lines->text)) {
            if (lines->number > header_line + 1) table.width = 0;
        } else if (table.width) {
            ok = read_row(&table);
        } else if (!strstr(lines->text, "-- benchmark")) {
            reader_notice_side(reader);
        }
    }
    buffer_free(&table.name);
    return ok;
}

static enum claim claim(const struct lines *lines) {
    return header_unit(lines) ? CLAIM_SURE : CLAIM_NONE;
}

const struct format pytest_table_format = {"pytest-benchmark's table", claim, read_tables};
