// The report in GitHub's Markdown, for a pull request or a CI job's summary.
#include "base/text.h"
#include "render/formats/formats.h"
#include "render/text/escape.h"
#include "render/view/view.h"

static void put_heading(struct buffer *out, const char *marks, const char *text) {
    buffer_printf(out, "%s ", marks);
    put_markdown(out, text);
    buffer_puts(out, "\n\n");
}

static void put_cell(struct buffer *out, const char *text, bool bold) {
    buffer_puts(out, bold ? "| **" : "| ");
    put_markdown(out, text);
    buffer_puts(out, bold ? "** " : " ");
}

void table_put_markdown(struct buffer *out, const struct table *table) {
    if (table->title) put_heading(out, "###", table->title);
    vector_each(column, &table->columns) {
        if (column->kind != COLUMN_BAR) put_cell(out, column->title, false);
    }
    buffer_puts(out, "|\n");
    vector_each(column, &table->columns) {
        if (column->kind != COLUMN_BAR)
            buffer_puts(out, column->kind == COLUMN_FIGURE ? "| ---: " : "| --- ");
    }
    buffer_puts(out, "|\n");
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table->columns.count; column++) {
            const struct cell *cell = table_at(table, row, column);
            bool bold = *cell->text && (cell->tone == TONE_GOOD || cell->tone == TONE_BAD);
            if (table->columns.items[column].kind != COLUMN_BAR) put_cell(out, cell->text, bold);
        }
        buffer_puts(out, "|\n");
    }
    buffer_putc(out, '\n');
}

// Frees the tables.
static void put_tables(struct buffer *out, table_list tables) {
    vector_each(table, &tables) table_put_markdown(out, table);
    table_list_free(&tables);
}

static void put_quote(struct buffer *out, const char *indent, const char *lines) {
    char *printable = text_printable_lines(lines);
    for (char *rest = printable, *line; (line = strsep(&rest, "\n"));) {
        buffer_printf(out, "%s> ", indent);
        put_markdown(out, line);
        buffer_puts(out, rest ? "  \n" : "\n");
    }
    free(printable);
}

static void put_remarks(struct buffer *out, const struct judgement *judgement) {
    remark_list remarks = remarks_of(judgement, true);
    vector_each(remark, &remarks) {
        buffer_printf(out, "- **%s**", remark_title(remark->kind));
        if (remark->code) {
            buffer_puts(out, " (");
            put_markdown(out, remark->code);
            buffer_putc(out, ')');
        }
        buffer_puts(out, ": ");
        put_markdown(out, remark->text);
        buffer_putc(out, '\n');
        if (remark->quoted) put_quote(out, "  ", remark->quoted);
    }
    if (remarks.count) buffer_putc(out, '\n');
    remark_list_free(&remarks);
}

void render_markdown(struct buffer *out, const struct judgement *judgement,
                     const struct presentation *presentation) {
    char *title = headline(judgement);
    put_heading(out, "##", title);
    free(title);
    put_markdown(out, judgement->conclusion);
    buffer_puts(out, "\n\n");
    vector_each(gate, &judgement->gates) {
        buffer_printf(out, "**%s:** ", gate_title(gate->outcome));
        put_markdown(out, gate->text);
        buffer_puts(out, "\n\n");
    }
    struct table contrasts = contrast_table(judgement);
    if (table_rows(&contrasts)) table_put_markdown(out, &contrasts);
    table_free(&contrasts);

    put_tables(out, opening_tables(judgement));
    put_tables(out, full_tables(judgement, presentation->all ? METRICS_ALL : METRICS_USUAL, true));
    const struct section *section = presentation->section;
    if (section) {
        put_heading(out, "###", section->title);
        section->markdown(out, section->data);
    }
    struct table settings = settings_table(judgement->result);
    if (table_rows(&settings)) table_put_markdown(out, &settings);
    table_free(&settings);
    put_remarks(out, judgement);
    buffer_truncate(out, out->length - 1);
}
