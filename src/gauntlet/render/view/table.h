// A table as plain text and numbers, before any format's escaping. The terminal, Markdown and HTML
// each draw the same ones.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

enum tone { TONE_PLAIN, TONE_QUIET, TONE_GOOD, TONE_BAD, TONE_DOUBT };

enum column_kind {
    COLUMN_TEXT,
    COLUMN_FIGURE, // aligned to the right, and sorted by its key
    COLUMN_BAR,    // no text: the key is the logarithm of a ratio
};

struct table_column {
    char *title;
    enum column_kind kind;
};

struct cell {
    char *text;
    double key; // NAN if it has none
    enum tone tone;
};

// The first column names the rows.
struct table {
    char *title;
    VECTOR(struct table_column) columns;
    VECTOR(struct cell) cells; // row by row
    char *picture; // printable lines, for the terminal to put above it if they fit; or NULL
    size_t rows_left_out;
    const char *legend; // a constant, for the terminal to put under it; or NULL
};
typedef VECTOR(struct table) table_list;

// Add all of the columns, and then the cells. Text is copied.
void table_column(struct table *table, const char *title, enum column_kind kind);
void table_cell(struct table *table, const char *text, double key, enum tone tone);
void table_text(struct table *table, const char *text);
// Removes each column, but the first, that has nothing in it.
void table_drop_empty_columns(struct table *table);
// Does that, and hands the table to the list; or frees it, if it has no rows.
void table_list_add(table_list *tables, struct table *table);
void table_free(struct table *table);
void table_list_free(table_list *tables);

static inline size_t table_rows(const struct table *table) {
    return table->columns.count ? table->cells.count / table->columns.count : 0;
}

static inline const struct cell *table_at(const struct table *table, size_t row, size_t column) {
    return &table->cells.items[row * table->columns.count + column];
}

// The key at which a bar of the column is full.
double table_bar_scale(const struct table *table, size_t column);

struct style;
void table_put_terminal(struct buffer *out, const struct table *table, const struct style *style);
void table_put_markdown(struct buffer *out, const struct table *table);
void table_put_html(struct buffer *out, const struct table *table);
