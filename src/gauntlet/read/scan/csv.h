// Rows of separated fields, as RFC 4180 and spreadsheets write them.
#pragma once

#include "read/scan/reader.h"

// In the order to try them. A space stands for any run of blanks: a TSV after its tabs were lost.
#define CSV_SEPARATORS "\t;,| "

struct csv {
    char separator;
    VECTOR(char *) fields; // trimmed, without their quotes
    struct buffer storage, joined;
    // What the numbers seen by csv_survey_number show the decimal mark to be.
    bool saw_decimal_point, saw_decimal_comma;
};

// Splits one line. False if a quoted field is still open at its end.
bool csv_split(struct csv *csv, const char *text);
// Splits the current line, and takes in the next ones while a quoted field is open.
bool csv_read_row(struct csv *csv, struct reader *reader);
// "" past the last field.
const char *csv_field(const struct csv *csv, size_t column);
// The count of fields, less the empty ones at the end.
size_t csv_filled(const struct csv *csv);
void csv_free(struct csv *csv);

// Whether a capital at `at` starts a new word of a name in camel case.
bool csv_starts_word(const char *name, const char *at);
// A column's name in lower case, with "_" between its words: "Time (ms)" and "timeMs" give
// "time_ms".
const char *csv_column_key(struct buffer *key, const char *name);

// Whether a row's name marks it as a total or an average of other rows.
bool csv_is_total(const char *name);

// Whether 1,234 and 1.234 are thousands depends on the other numbers in the file, so each cell is
// surveyed before any is read.
void csv_survey_number(struct csv *csv, const char *cell);
// Reads the number that a cell begins with, and sets `rest` to what follows, such as a unit.
bool csv_read_number(const struct csv *csv, struct reader *reader, const char *cell,
                     struct number *number, const char **rest);
