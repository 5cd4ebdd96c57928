#include "base/text.h"
#include "render/growth/growth.h"
#include "render/plots/over_time.h"
#include "render/view/console.h"

#include <math.h>

static bool has_parts(const struct growth_history *history) {
    return history->parts[MEMORY_LIVE].count > 0;
}

static double number_at(const number_list *list, size_t at) {
    return at < list->count && isfinite(list->items[at]) ? fmax(list->items[at], 0) : 0;
}

static double stacked(const struct growth_history *history, size_t look, size_t top_part) {
    double sum = has_parts(history) ? 0 : number_at(&history->resident, look);
    for (size_t part = 0; part <= top_part; part++) sum += number_at(&history->parts[part], look);
    return sum;
}

static void put_areas(struct buffer *svg, const struct growth_entry *entry,
                      const struct over_time *axes) {
    const struct growth_history *history = &entry->history;
    // Each covers the lower part of the one before.
    for (size_t part = has_parts(history) ? MEMORY_PARTS : 1; part-- > 0;) {
        number_list tops = {0};
        for (size_t look = 0; look < history->time.count; look++)
            vector_push(&tops, stacked(history, look, part));
        const char *name = has_parts(history) ? memory_part_name(part) : "resident";
        char *classes = xformat("part part-%s", name);
        char *label =
            xformat("%s %s", name,
                    format_size(has_parts(history) ? entry->parts[part] : entry->resident).text);
        over_time_put_curve(svg, axes, &history->time, &tops, CURVE_AREA, classes, label);
        static const double places[MEMORY_PARTS] = {0, 17, 53, 78};
        svg_dot(svg, places[part] + 1.5, 8, 5, classes, label);
        svg_text(svg, places[part] + 4, 12, "small", name, 20);
        free(label);
        free(classes);
        vector_free(&tops);
    }
}

void plot_growth(plot_list *plots, const struct result *result) {
    struct over_time axes = over_time_new();
    vector_each(entry, &result->growth)
        over_time_include(&axes, &entry->history.time, &entry->history.resident);
    vector_each(entry, &result->growth) {
        if (entry->history.time.count < 2) continue;
        char *name = growth_entry_name(result, entry);
        struct plot plot = {.name = "growth", .height = OVER_TIME_HEIGHT};
        plot.title = xformat("%s: %s", name, entry->cause ? entry->cause : "not followed");
        put_areas(&plot.svg, entry, &axes);
        over_time_put_axes(&plot.svg, &axes);
        vector_push(plots, plot);
        free(name);
    }
}

// Each part has a mark of its own, so the chart needs no colour.
static void put_mark(struct buffer *out, size_t part, const struct style *style) {
    static const char *const marks[2][MEMORY_PARTS] = {{"#", "x", "-", "."}, {"█", "▓", "▒", "░"}};
    static const enum tone tones[MEMORY_PARTS] = {TONE_GOOD, TONE_BAD, TONE_DOUBT, TONE_QUIET};
    console_put(out, marks[style->unicode][part], tones[part], EMPHASIS_NONE, style);
}

enum { CHART_ROWS = 6, CHART_COLUMNS = 60, LABEL_COLUMNS = 10 };

void growth_put_chart_legend(struct buffer *out, const struct style *style) {
    for (size_t part = 0; part < MEMORY_PARTS; part++) {
        if (part) buffer_puts(out, style->width < 50 && part == 2 ? "\n" : "  ");
        put_mark(out, part, style);
        buffer_printf(out, " %s", memory_part_name(part));
    }
    buffer_putc(out, '\n');
}

static void put_row(struct buffer *out, const struct growth_history *history, double height,
                    size_t columns, const struct style *style) {
    double seconds = *vector_last(&history->time);
    size_t look = 0, blanks = 0;
    for (size_t column = 1; column <= columns; column++) {
        while (look + 1 < history->time.count &&
               history->time.items[look + 1] <= seconds * ((double)column / (double)columns))
            look++;
        size_t part = has_parts(history) ? 0 : MEMORY_OUTSIDE;
        while (part < MEMORY_PARTS && stacked(history, look, part) < height) part++;
        blanks += part == MEMORY_PARTS;
        if (part == MEMORY_PARTS) continue;
        buffer_repeat(out, " ", blanks);
        put_mark(out, part, style);
        blanks = 0;
    }
    buffer_putc(out, '\n');
}

void growth_put_chart(struct buffer *out, const struct growth_entry *entry, double top,
                      const struct style *style) {
    const struct growth_history *history = &entry->history;
    if (history->time.count < 2 || !(top > 0) || style->width < 3 * LABEL_COLUMNS) return;
    size_t columns = style->width - LABEL_COLUMNS - 2;
    if (columns > CHART_COLUMNS) columns = CHART_COLUMNS;
    for (int row = CHART_ROWS; row > 0; row--) {
        buffer_printf(out, "%*s %s", LABEL_COLUMNS, row == CHART_ROWS ? format_size(top).text : "",
                      style->unicode ? "│" : "|");
        put_row(out, history, top * (row - 0.5) / CHART_ROWS, columns, style);
    }
    double seconds = *vector_last(&history->time);
    buffer_printf(out, "%*s %*s\n", LABEL_COLUMNS, "0", (int)columns + 1,
                  seconds < 60 ? format_time(seconds).text : format_duration(seconds).text);
}
