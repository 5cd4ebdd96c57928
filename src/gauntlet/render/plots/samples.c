// Every sample of each benchmark's leading metric, in run order: drift, outliers and modes show
// here.
#include "model/metric.h"
#include "render/plots/plots.h"

#include <math.h>

enum {
    MOST_PLOTS = 500,
    MOST_DOTS = 20000, // in the whole page; beyond that, dots that would coincide are drawn once
    AREA = 150,
    GRID_WIDTH = 400,
};

typedef const struct series *series_ref;
typedef VECTOR(series_ref) series_list;

struct panel {
    struct axis across, up;
};

// Rounds keep variants in step where one has a gap; anything else is simply counted.
static double position_of(const struct series *series, const struct sample *sample) {
    bool one_race = series->samples.items->source == vector_last(&series->samples)->source;
    if (one_race && sample->round != NO_ROUND) return (double)sample->round + 1;
    return (double)(sample - series->samples.items) + 1;
}

static void draw_dots(struct buffer *out, const struct panel *panel, const struct series *series,
                      const char *colour) {
    vector_each(sample, &series->samples) {
        char *tooltip =
            xformat("%s: %s", series->variant, format_value(sample->value, series->unit).text);
        svg_dot(out, axis_place(&panel->across, position_of(series, sample)),
                axis_place(&panel->up, sample->value), series->samples.count > 100 ? 1.8 : 3,
                colour, tooltip);
        free(tooltip);
    }
}

// One path of zero-length strokes, on a grid that stretches to the width.
static void draw_dense(struct buffer *out, const struct panel *panel, const struct series *series,
                       const char *colour) {
    bool(*drawn)[AREA + 1] = xcalloc(GRID_WIDTH + 1, sizeof *drawn);
    buffer_printf(
        out,
        "<svg y=\"%.0f\" height=\"%d\" viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\" "
        "overflow=\"visible\"><path class=\"dense %s\" d=\"",
        panel->up.to, AREA, GRID_WIDTH, AREA, colour);
    vector_each(sample, &series->samples) {
        long x = lround(axis_place(&panel->across, position_of(series, sample)) * GRID_WIDTH / 100);
        long y = lround(axis_place(&panel->up, sample->value) - panel->up.to);
        if (!drawn[x][y]) buffer_printf(out, "M%ld %ldh0", x, y);
        drawn[x][y] = true;
    }
    buffer_puts(out, "\"/></svg>\n");
    free(drawn);
}

static void draw_grid(struct buffer *out, const struct panel *panel, const char *unit) {
    svg_value_grid(out, &panel->up, panel->across.from, unit);
    double below = panel->up.from + 18;
    svg_text(out, panel->across.from, below, "small middle", "1", 10);
    svg_text(out, 58, below, "small middle", "run order →", 20);
    svg_text(out, 100, below, "small end", format_exact(panel->across.high).text, 10);
}

static void plot_benchmark(plot_list *plots, const struct judgement *judgement,
                           const series_list *members, bool dense) {
    series_ref first = members->items[0];
    struct plot plot = {.name = "samples"};
    plot.title = xformat("%s: %s", first->benchmark, metric_title(first->metric));
    double top = svg_legend(&plot.svg, judgement, 0, true) + 12;
    struct panel panel = {{1, 2, 21, 98}, {INFINITY, -INFINITY, top + AREA, top}};
    vector_each(series, members) {
        vector_each(sample, &(*series)->samples) {
            axis_include(&panel.across, position_of(*series, sample));
            axis_include(&panel.up, sample->value);
        }
    }
    double padding = fmax((panel.up.high - panel.up.low) / 12, fabs(panel.up.high) / 100);
    panel.up.low = panel.up.low >= 0 ? fmax(panel.up.low - padding, 0) : panel.up.low - padding;
    panel.up.high += padding > 0 ? padding : 1;
    draw_grid(&plot.svg, &panel, first->unit);
    vector_each(series, members)
        (dense ? draw_dense : draw_dots)(&plot.svg, &panel, *series,
                                         variant_class(judgement, (*series)->variant_id));
    plot.height = top + AREA + 26;
    vector_push(plots, plot);
}

size_t plot_samples(plot_list *plots, const struct judgement *judgement) {
    const struct result *result = judgement->result;
    size_t benchmarks = index_count(&result->benchmarks), dots = 0, wanted = 0;
    series_list *members = xcalloc(benchmarks, sizeof *members);
    bool *repeated = xcalloc(benchmarks, sizeof *repeated);
    vector_each(each, &result->series) {
        series_ref series = *each;
        if (series->metric_id != judgement->leading_metric[series->benchmark_id]) continue;
        if (series->samples.count) vector_push(&members[series->benchmark_id], series);
        repeated[series->benchmark_id] |= series->samples.count > 1;
        dots += series->samples.count;
    }
    for (size_t i = 0; i < benchmarks; i++) {
        // A single run has no order, and its value is in the tables.
        if (members[i].count && repeated[i] && wanted++ < MOST_PLOTS)
            plot_benchmark(plots, judgement, &members[i], dots > MOST_DOTS);
        vector_free(&members[i]);
    }
    free(repeated);
    free(members);
    return wanted > MOST_PLOTS ? wanted - MOST_PLOTS : 0;
}
