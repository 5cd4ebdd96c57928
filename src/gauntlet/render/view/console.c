#include "render/view/console.h"

#include "base/text.h"
#include "render/text/escape.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool locale_is_utf8(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale) return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

struct style style_for(int fd) {
    enum { USUAL_WIDTH = 80, NARROWEST = 40, WIDEST = 120 };
    struct style style = {.width = USUAL_WIDTH};
    if (!isatty(fd)) return style;
    const char *no_colour = getenv("NO_COLOR");
    style.colour = !(no_colour && *no_colour) && !text_equal(getenv("TERM"), "dumb");
    style.unicode = locale_is_utf8();
    struct winsize size;
    if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col >= NARROWEST)
        style.width = size.ws_col < WIDEST ? size.ws_col : WIDEST;
    return style;
}

void console_put(struct buffer *out, const char *text, enum tone tone, enum emphasis emphasis,
                 const struct style *style) {
    static const char *const codes[] = {[TONE_PLAIN] = "",
                                        [TONE_QUIET] = "\x1b[2m",
                                        [TONE_GOOD] = "\x1b[32m",
                                        [TONE_BAD] = "\x1b[31m",
                                        [TONE_DOUBT] = "\x1b[33m"};
    bool styled = style->colour && *text && (tone != TONE_PLAIN || emphasis != EMPHASIS_NONE);
    if (styled) buffer_printf(out, "%s%s", emphasis == EMPHASIS_BOLD ? "\x1b[1m" : "", codes[tone]);
    put_printable(out, text);
    if (styled) buffer_puts(out, "\x1b[0m");
}

size_t console_lines(const struct buffer *text) {
    size_t lines = 0;
    for (size_t i = 0; i < text->length; i++) lines += text->data[i] == '\n';
    return lines;
}

// The bytes of `text` to put on a line with `room` columns: up to a space, where there is one.
static size_t line_length(const char *text, size_t room) {
    size_t fitting = text_fitting(text, room);
    if (!text[fitting]) return fitting;
    for (size_t end = fitting; end > 0; end--)
        if (text[end] == ' ') return end;
    return fitting;
}

void console_paragraph(struct buffer *out, const char *label, enum tone tone, const char *text,
                       enum emphasis emphasis, const struct style *style) {
    char *printable = text_printable(text);
    size_t used = 0;
    if (label) {
        char *whole = text_printable(label), *shown = text_shorten(whole, style->width / 2);
        console_put(out, shown, tone, EMPHASIS_BOLD, style);
        buffer_puts(out, ": ");
        used = text_width(shown) + 2;
        free(shown);
        free(whole);
    }
    for (const char *at = printable;; used = label ? 2 : 0) {
        char *line = xstrndup(at, line_length(at, style->width - used));
        at += strlen(line);
        console_put(out, line, TONE_PLAIN, emphasis, style);
        free(line);
        buffer_putc(out, '\n');
        at += strspn(at, " ");
        if (!*at) break;
        if (label) buffer_puts(out, "  ");
    }
    free(printable);
}

void console_quote(struct buffer *out, const char *lines, const struct style *style) {
    char *printable = text_printable_lines(lines);
    for (char *rest = printable, *line; (line = strsep(&rest, "\n"));) {
        do {
            size_t length = text_fitting(line, style->width - 4);
            console_put(out, style->unicode ? "  │" : "  |", TONE_QUIET, EMPHASIS_NONE, style);
            buffer_printf(out, "%s%.*s\n", length ? " " : "", (int)length, line);
            line += length;
        } while (*line);
    }
    free(printable);
}

enum {
    INDENT = 2,
    GAP = 2,
    WIDEST_ARM = 6,
    NARROWEST_ARM = 3,
    NARROWEST_TEXT = 12,
    WIDEST_FIGURE = 24
};

// A bar has two arms around a centre line.
static void put_bar(struct buffer *out, const struct cell *cell, double scale, size_t arm,
                    const struct style *style) {
    double share = isnan(cell->key) ? 0 : fmin(fabs(cell->key) / scale, 1);
    size_t halves = (size_t)lround(share * (double)arm * 2), whole = halves / 2, half = halves % 2;
    bool left = cell->key < 0;
    struct buffer bar = {0};
    if (half && left) buffer_puts(&bar, style->unicode ? "▐" : "-");
    buffer_repeat(&bar, style->unicode ? "█" : "=", whole);
    if (half && !left) buffer_puts(&bar, style->unicode ? "▌" : "-");
    buffer_repeat(out, " ", left ? arm - whole - half : arm);
    if (left) console_put(out, buffer_text(&bar), cell->tone, EMPHASIS_NONE, style);
    console_put(out, style->unicode ? "│" : "|", TONE_QUIET, EMPHASIS_NONE, style);
    if (!left) console_put(out, buffer_text(&bar), cell->tone, EMPHASIS_NONE, style);
    buffer_repeat(out, " ", left ? arm : arm - whole - half);
    buffer_free(&bar);
}

struct layout {
    size_t *widths; // 0 for a column that is left out
    size_t *floors; // the least that each can be cut to
    size_t count;
    double bar_scale;
};

static size_t printed_width(const char *text) {
    char *printable = text_printable(text);
    size_t width = text_width(printable);
    free(printable);
    return width;
}

// Of the names and the columns from `first` up to `end`.
static size_t excess_of(const size_t *widths, size_t first, size_t end, const struct style *style) {
    size_t total = INDENT + widths[0];
    for (size_t i = first; i < end; i++) total += widths[i] ? GAP + widths[i] : 0;
    return total > style->width ? total - style->width : 0;
}

static size_t narrowed(size_t width, size_t excess, size_t floor) {
    return width <= floor ? width : width > floor + excess ? width - excess : floor;
}

// Room is found by shortening the bars, then dropping them, then narrowing the names, which take a
// line of their own when they do not fit, and then cutting the widest words. A figure is never cut.
static void fit(const struct layout *layout, size_t bar, const struct style *style) {
    size_t *widths = layout->widths, count = layout->count;
    while (bar && excess_of(widths, 1, count, style) && widths[bar] > 2 * NARROWEST_ARM + 1)
        widths[bar] -= 2;
    if (bar && excess_of(widths, 1, count, style)) widths[bar] = 0;
    widths[0] = narrowed(widths[0], excess_of(widths, 1, count, style), NARROWEST_TEXT);
    for (size_t excess; (excess = excess_of(widths, 1, count, style));) {
        size_t widest = 0;
        for (size_t i = 1; i < count; i++)
            if (widths[i] > layout->floors[i] && (!widest || widths[i] > widths[widest]))
                widest = i;
        if (!widest) break;
        widths[widest] = narrowed(widths[widest], excess > style->width ? widths[widest] / 2 : 1,
                                  layout->floors[widest]);
    }
    size_t excess = excess_of(widths, 1, count, style);
    if (excess <= widths[0]) widths[0] -= excess;
}

static struct layout lay_out(const struct table *table, const struct style *style) {
    size_t count = table->columns.count, bar = 0;
    struct layout layout = {xcalloc(count, sizeof(size_t)), xcalloc(count, sizeof(size_t)), count,
                            1};
    for (size_t column = 0; column < count; column++) {
        enum column_kind kind = table->columns.items[column].kind;
        size_t title = printed_width(table->columns.items[column].title), widest = 1;
        for (size_t row = 0; row < table_rows(table); row++) {
            size_t width = printed_width(table_at(table, row, column)->text);
            if (width > widest) widest = width;
        }
        if (kind == COLUMN_BAR) {
            bar = column;
            widest = 2 * WIDEST_ARM + 1;
            layout.bar_scale = table_bar_scale(table, column);
        }
        // Only a unit from a file can make a figure longer than this.
        bool whole = kind == COLUMN_FIGURE && widest > NARROWEST_TEXT;
        layout.floors[column] = !whole                   ? NARROWEST_TEXT
                                : widest < WIDEST_FIGURE ? widest
                                                         : WIDEST_FIGURE;
        layout.widths[column] = widest > title ? widest : title;
    }
    fit(&layout, bar, style);
    return layout;
}

static void put_cell(struct buffer *out, const struct cell *cell, size_t width, bool right,
                     const struct style *style) {
    char *printable = text_printable(cell->text), *shown = text_shorten(printable, width);
    size_t padding = width - text_width(shown);
    if (right) buffer_repeat(out, " ", padding);
    console_put(out, shown, cell->tone, EMPHASIS_NONE, style);
    if (!right) buffer_repeat(out, " ", padding);
    free(shown);
    free(printable);
}

static void end_line(struct buffer *out) {
    while (out->length && out->data[out->length - 1] == ' ') buffer_truncate(out, out->length - 1);
    buffer_putc(out, '\n');
}

static void put_row(struct buffer *out, const struct table *table, const struct cell *cells,
                    const struct layout *layout, size_t first, size_t end,
                    const struct style *style) {
    buffer_repeat(out, " ", INDENT);
    if (printed_width(cells[0].text) > layout->widths[0]) {
        put_cell(out, &cells[0], style->width - INDENT, false, style);
        end_line(out);
        buffer_repeat(out, " ", INDENT + layout->widths[0]);
    } else {
        put_cell(out, &cells[0], layout->widths[0], false, style);
    }
    for (size_t column = first; column < end; column++) {
        enum column_kind kind = table->columns.items[column].kind;
        size_t width = layout->widths[column];
        if (width == 0) continue;
        buffer_repeat(out, " ", GAP);
        if (kind == COLUMN_BAR && !isnan(cells[column].key))
            put_bar(out, &cells[column], layout->bar_scale, width / 2, style);
        else
            put_cell(out, &cells[column], width, kind == COLUMN_FIGURE, style);
    }
    end_line(out);
}

static void put_footer(struct buffer *out, const char *text, const struct style *style) {
    buffer_repeat(out, " ", INDENT);
    console_put(out, text, TONE_QUIET, EMPHASIS_NONE, style);
    buffer_putc(out, '\n');
}

static void put_picture(struct buffer *out, const char *picture, const struct style *style) {
    for (const char *line = picture; *line; line = strchr(line, '\n') + 1)
        if (strcspn(line, "\n") > style->width) return;
    buffer_puts(out, picture);
}

void table_put_terminal(struct buffer *out, const struct table *table, const struct style *style) {
    if (table->title) console_paragraph(out, NULL, TONE_PLAIN, table->title, EMPHASIS_BOLD, style);
    if (table->picture) put_picture(out, table->picture, style);
    struct layout layout = lay_out(table, style);
    struct cell *titles = xcalloc(table->columns.count, sizeof *titles);
    for (size_t i = 0; i < table->columns.count; i++)
        titles[i] = (struct cell){table->columns.items[i].title, NAN, TONE_QUIET};
    // Columns that still do not fit go below, beside the names again.
    size_t end = 1;
    do {
        size_t first = end;
        while (end < layout.count &&
               (end == first || !excess_of(layout.widths, first, end + 1, style)))
            end++;
        put_row(out, table, titles, &layout, first, end, style);
        for (size_t row = 0; row < table_rows(table); row++)
            put_row(out, table, table_at(table, row, 0), &layout, first, end, style);
    } while (end < layout.count);
    if (table->rows_left_out) {
        char *more = xformat("... and %zu more; --all shows them", table->rows_left_out);
        put_footer(out, more, style);
        free(more);
    }
    if (table->legend) put_footer(out, table->legend, style);
    free(titles);
    free(layout.widths);
    free(layout.floors);
}
