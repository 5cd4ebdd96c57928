#include "render/view/table.h"

#include <math.h>

void table_column(struct table *table, const char *title, enum column_kind kind) {
    vector_push(&table->columns, (struct table_column){xstrdup(title), kind});
}

void table_cell(struct table *table, const char *text, double key, enum tone tone) {
    vector_push(&table->cells, (struct cell){xstrdup(text), key, tone});
}

void table_text(struct table *table, const char *text) {
    table_cell(table, text ? text : "", NAN, TONE_PLAIN);
}

static bool is_empty(const struct table *table, size_t column) {
    for (size_t row = 0; row < table_rows(table); row++) {
        const struct cell *cell = table_at(table, row, column);
        if (*cell->text || !isnan(cell->key)) return false;
    }
    return column > 0;
}

void table_drop_empty_columns(struct table *table) {
    size_t width = table->columns.count, kept = 0;
    if (width == 0) return;
    bool *empty = xcalloc(width, sizeof *empty);
    for (size_t column = 0; column < width; column++) empty[column] = is_empty(table, column);
    for (size_t i = 0; i < table->cells.count; i++) {
        if (empty[i % width])
            free(table->cells.items[i].text);
        else
            table->cells.items[kept++] = table->cells.items[i];
    }
    table->cells.count = kept;
    table->columns.count = 0;
    for (size_t column = 0; column < width; column++) {
        if (empty[column])
            free(table->columns.items[column].title);
        else
            table->columns.items[table->columns.count++] = table->columns.items[column];
    }
    free(empty);
}

double table_bar_scale(const struct table *table, size_t column) {
    // No smaller than this, or noise would fill the width.
    double scale = log(1.25);
    for (size_t row = 0; row < table_rows(table); row++) {
        double key = table_at(table, row, column)->key;
        if (isfinite(key)) scale = fmax(scale, fabs(key));
    }
    return scale;
}

void table_free(struct table *table) {
    vector_each(column, &table->columns) free(column->title);
    vector_each(cell, &table->cells) free(cell->text);
    vector_free(&table->columns);
    vector_free(&table->cells);
    free(table->title);
    free(table->picture);
}

void table_list_add(table_list *tables, struct table *table) {
    table_drop_empty_columns(table);
    if (table_rows(table))
        vector_push(tables, *table);
    else
        table_free(table);
}

void table_list_free(table_list *tables) {
    vector_each(table, tables) table_free(table);
    vector_free(tables);
}
