#include "render/blame/blame.h"
#include "render/plots/over_time.h"
#include "render/text/escape.h"

#include <math.h>

void svg_box(struct buffer *out, double x, double y, double width, double height,
             const char *classes, const char *tooltip) {
    if (!(width > 0 && height > 0)) return;
    buffer_printf(out,
                  "<rect x=\"%.3f%%\" y=\"%.1f\" width=\"%.3f%%\" height=\"%.1f\" class=\"box %s\">"
                  "<title>",
                  x, y, width, height, classes);
    put_html(out, tooltip);
    buffer_puts(out, "</title></rect>\n");
}

// The bars of one benchmark share a scale.
static double longest_beside(const entry_list *entries, const struct blame_entry *entry) {
    double longest = 0;
    vector_each(other, entries) {
        if (text_equal((*other)->benchmark, entry->benchmark))
            longest = fmax(longest, (*other)->cpu.seconds);
    }
    return longest;
}

void plot_cpu_split(plot_list *plots, const entry_list *entries, bool with_benchmark) {
    enum { ROW = 46, BAR = 22, LEGEND = 28, MOST_BARS = 120 };
    static const char *const parts[] = {"allocator", "kernel", "rest"};
    struct plot plot = {.name = "split", .title = xstrdup("CPU time of a run, by where it goes")};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        svg_dot(&plot.svg, 1.5 + 25 * (double)i, 8, 5, parts[i], NULL);
        svg_text(&plot.svg, 4 + 25 * (double)i, 12, "small", parts[i], 20);
    }
    double y = LEGEND;
    for (size_t row = 0; row < entries->count && row < MOST_BARS; row++) {
        const struct blame_entry *entry = entries->items[row];
        double cpu = entry->cpu.seconds, scale = 100 * cpu / longest_beside(entries, entry), x = 0;
        char *name = entry_name(entry, with_benchmark);
        char *label = xformat("%s: %s", name, format_time(cpu).text);
        const struct estimate shares[] = {entry->cpu.allocator, entry->cpu.kernel, entry->cpu.rest};
        svg_text(&plot.svg, 0, y + 12, "", label, 90);
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            double share = shares[i].value, width = share * scale;
            char *tooltip = xformat("%s: %s, %s", parts[i], format_time(share * cpu).text,
                                    format_percent(share).text);
            svg_box(&plot.svg, x, y + 17, width, BAR, parts[i], tooltip);
            if (width > 7)
                svg_text(&plot.svg, x + width / 2, y + 32, "on-box middle",
                         format_percent(share).text, 6);
            free(tooltip);
            x += width;
        }
        free(label);
        free(name);
        y += ROW;
    }
    plot.height = y;
    vector_push(plots, plot);
}

enum { TOP = OVER_TIME_TOP, BOTTOM = OVER_TIME_BOTTOM, HEIGHT = OVER_TIME_HEIGHT };

static void draw_area(struct buffer *out, const struct over_time *axes, const number_list *times,
                      const number_list *values, const char *key, const char *colour) {
    char *classes = xformat("area %s %s", key, colour);
    over_time_put_curve(out, axes, times, values, CURVE_AREA, classes, key);
    free(classes);
}

void plot_memory_curves(plot_list *plots, const entry_list *entries,
                        const struct judgement *judgement) {
    struct over_time axes = over_time_new();
    vector_each(entry, entries) {
        over_time_include(&axes, &(*entry)->memory.time, &(*entry)->memory.live);
        over_time_include(&axes, &(*entry)->memory.time, &(*entry)->memory.resident);
    }
    vector_each(entry, entries) {
        if ((*entry)->memory.time.count < 2) continue;
        const char *name = or_empty((*entry)->variant);
        size_t variant = index_find(&judgement->result->variants, name);
        const char *colour = variant == NOT_FOUND ? "v1" : variant_class(judgement, variant);
        struct plot plot = {
            .name = "heap", .title = xformat("Memory of %s", name), .height = HEIGHT};
        svg_text(&plot.svg, 0, 11, "small", "Dark: live bytes. Light: resident, so the waste.", 60);
        const struct heap_curve *curve = &(*entry)->memory;
        draw_area(&plot.svg, &axes, &curve->time, &curve->resident, "resident", colour);
        draw_area(&plot.svg, &axes, &curve->time, &curve->live, "live", colour);
        over_time_put_axes(&plot.svg, &axes);
        vector_push(plots, plot);
    }
}

// Sizes are binned by powers of two. The last bin has no limit.
static double size_bin(const struct bin *row) {
    enum { LAST = 34 };
    return row->limit >= 1 ? fmin(round(log2(row->limit)), LAST) : LAST;
}

void plot_sizes(plot_list *plots, const struct blame_entry *entry) {
    if (!entry->sizes.count) return;
    struct axis across = {3, 11, 0, 100}, up = {0, 1, BOTTOM, TOP};
    vector_each(row, &entry->sizes) {
        axis_include(&across, size_bin(row) + 1);
        axis_include(&up, row->amount);
    }
    struct plot plot = {.name = "sizes", .height = HEIGHT};
    plot.title = xformat("Allocations by size, in %s", or_empty(entry->variant));
    svg_text(&plot.svg, 0, 11, "small", "Each bar: the sizes up to a power of two.", 60);
    double width = 100 / (across.high - across.low);
    vector_each(row, &entry->sizes) {
        double count = row->amount, x = axis_place(&across, size_bin(row));
        double y = fmin(axis_place(&up, count), BOTTOM - 2);
        char *tooltip = xformat("%s of up to %s", format_count(count).text,
                                format_round_size(exp2(size_bin(row))).text);
        svg_box(&plot.svg, x + width * 0.08, y, width * 0.84, BOTTOM - y, "v1", tooltip);
        if (count > up.high / 20)
            svg_text(&plot.svg, x + width / 2, y - 4, "small label middle",
                     format_count(count).text, 8);
        free(tooltip);
    }
    svg_line(&plot.svg, 0, BOTTOM, 100, BOTTOM, "zero");
    int step = (int)ceil((across.high - across.low) / 7);
    for (int bin = 4; bin < across.high; bin += step)
        svg_text(&plot.svg, axis_place(&across, bin + 0.5), BOTTOM + 16, "small middle",
                 format_round_size(exp2(bin)).text, 8);
    vector_push(plots, plot);
}
