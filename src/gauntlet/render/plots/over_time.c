#include "render/plots/over_time.h"

#include "base/text.h"
#include "render/text/escape.h"

#include <math.h>
#include <stdio.h>

struct over_time over_time_new(void) {
    return (struct over_time){{0, 1e-3, 0, 100}, {0, 1024, OVER_TIME_BOTTOM, OVER_TIME_TOP}};
}

void over_time_include(struct over_time *axes, const number_list *times, const number_list *bytes) {
    vector_each(time, times) axis_include(&axes->across, fmax(*time, 0));
    vector_each(value, bytes) axis_include(&axes->up, fmax(*value, 0));
}

// Paths take no percentages, so a curve is drawn in a box 100 wide that is then stretched.
void over_time_put_curve(struct buffer *out, const struct over_time *axes, const number_list *times,
                         const number_list *bytes, enum curve_form form, const char *classes,
                         const char *tooltip) {
    size_t count = times->count < bytes->count ? times->count : bytes->count;
    if (!count) return;
    double x = axis_place(&axes->across, times->items[0]);
    buffer_printf(out,
                  "<svg width=\"100%%\" height=\"%d\" viewBox=\"0 0 100 %d\" "
                  "preserveAspectRatio=\"none\"><path class=\"%s\" d=\"M%.2f %.1f",
                  OVER_TIME_HEIGHT, OVER_TIME_HEIGHT, classes, x,
                  axis_place(&axes->up, form == CURVE_AREA ? 0 : bytes->items[0]));
    for (size_t i = 0; i < count; i++) {
        x = axis_place(&axes->across, times->items[i]);
        buffer_printf(out, "L%.2f %.1f", x, axis_place(&axes->up, bytes->items[i]));
    }
    if (form == CURVE_AREA) buffer_printf(out, "L%.2f %d", x, OVER_TIME_BOTTOM);
    buffer_puts(out, "\"><title>");
    put_html(out, tooltip);
    buffer_puts(out, "</title></path></svg>\n");
}

void over_time_put_axes(struct buffer *out, const struct over_time *axes) {
    double ticks[MOST_TICKS], unit = pow(1024, floor(log2(axes->up.high) / 10));
    for (size_t i = 0, count = linear_ticks(&(struct axis){0, axes->up.high / unit, 0, 0}, ticks);
         i < count; i++) {
        double y = axis_place(&axes->up, ticks[i] * unit);
        svg_line(out, 0, y, 100, y, i ? "guide" : "zero");
        if (i) svg_text(out, 0, y - 3, "small label", format_round_size(ticks[i] * unit).text, 12);
    }
    double seconds = axes->across.high;
    unit = seconds > 3 * 3600 ? 3600 : seconds > 3 * 60 ? 60 : seconds > 1 ? 1 : 1e-3;
    const char *name = unit > 60 ? "h" : unit > 1 ? "min" : unit == 1 ? "s" : "ms";
    for (size_t i = 1, count = linear_ticks(&(struct axis){0, seconds / unit, 0, 0}, ticks);
         i < count; i++) {
        char label[32];
        snprintf(label, sizeof label, "%g %s", ticks[i], name);
        double x = axis_place(&axes->across, ticks[i] * unit);
        svg_text(out, x, OVER_TIME_BOTTOM + 16, x > 92 ? "small end" : "small middle", label, 10);
    }
}

static bool is_drawn_with(const struct timeline *timeline, const struct timeline *first) {
    return text_equal(timeline->benchmark, first->benchmark) &&
           text_equal(timeline->metric, first->metric) && text_equal(timeline->unit, "B") &&
           timeline->times.count > 1 && timeline->values.count > 1;
}

static struct plot plot_of(const struct judgement *judgement, const struct timeline *first) {
    const struct result *result = judgement->result;
    struct plot plot = {.name = "timeline", .height = OVER_TIME_HEIGHT};
    plot.title =
        xformat("%s: %s", or_empty(first->benchmark),
                text_equal(first->metric, "rss") ? "resident memory" : or_empty(first->metric));
    struct over_time axes = over_time_new();
    axes.up.to = 16;
    vector_each(each, &result->timelines)
        if (is_drawn_with(each, first)) over_time_include(&axes, &each->times, &each->values);
    over_time_put_axes(&plot.svg, &axes);
    vector_each(each, &result->timelines) {
        if (!is_drawn_with(each, first)) continue;
        size_t variant = index_find(&result->variants, or_empty(each->variant));
        char *classes =
            xformat("curve %s", variant == NOT_FOUND ? "v0" : variant_class(judgement, variant));
        over_time_put_curve(&plot.svg, &axes, &each->times, &each->values, CURVE_LINE, classes,
                            or_empty(each->variant));
        free(classes);
    }
    plot.height += svg_legend(&plot.svg, judgement, plot.height + 4, true);
    return plot;
}

void plot_timelines(plot_list *plots, const struct judgement *judgement) {
    enum { MOST_PLOTS = 200 };
    struct index drawn = {0};
    vector_each(each, &judgement->result->timelines) {
        if (!is_drawn_with(each, each) || index_count(&drawn) == MOST_PLOTS) continue;
        char *key = xformat("%s\n%s", or_empty(each->benchmark), or_empty(each->metric));
        size_t count = index_count(&drawn);
        if (index_add(&drawn, key) == count) vector_push(plots, plot_of(judgement, each));
        free(key);
    }
    index_free(&drawn);
}
