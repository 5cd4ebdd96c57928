// Each variant's median, with its interval, over the values of a numeric parameter.
#include "render/view/sweeps.h"

#include "render/plots/plots.h"

#include <math.h>

enum { MOST_PLOTS = 100, AREA = 200, MOST_LABELS = 8 };

struct panel {
    struct axis across, up;
    bool geometric;
};

static double x_of(const struct panel *panel, double at) {
    return axis_place(&panel->across, panel->geometric ? log(at) : at);
}

static void draw_values(struct buffer *out, const struct panel *panel,
                        const struct sweep_point *stations, size_t count) {
    double last = -INFINITY, spacing = (panel->across.to - panel->across.from) / MOST_LABELS;
    for (size_t i = 0; i < count; i++) {
        double x = x_of(panel, stations[i].at);
        if (x - last < spacing) continue;
        svg_line(out, x, panel->up.to, x, panel->up.from, "grid");
        svg_text(out, x, panel->up.from + 16, "small middle", stations[i].label, 10);
        last = x;
    }
}

static void draw_curve(struct buffer *out, const struct panel *panel, const struct sweep *sweep,
                       const struct sweep_curve *curve, const char *colour) {
    // The curves stand a little apart, so that their intervals do not hide each other.
    double count = (double)sweep->curves.count;
    double aside = ((double)(curve - sweep->curves.items) - (count - 1) / 2) * fmin(0.7, 4 / count);
    char *join = xformat("join %s", colour), *whisker = xformat("whisker faint %s", colour);
    vector_each(point, &curve->points) {
        const struct estimate *median = &point->median;
        const char *unit = point->series->unit;
        double x = x_of(panel, point->at) + aside, y = axis_place(&panel->up, median->value);
        if (point > curve->points.items)
            svg_line(out, x_of(panel, point[-1].at) + aside,
                     axis_place(&panel->up, point[-1].median.value), x, y, join);
        struct buffer tooltip = {0};
        buffer_printf(&tooltip, "%s%s%s=%s: %s", curve->name, *curve->name ? ", " : "",
                      sweep->parameter, point->label, format_value(median->value, unit).text);
        if (!isnan(median->low)) {
            svg_line(out, x, axis_place(&panel->up, median->low), x,
                     axis_place(&panel->up, median->high), whisker);
            buffer_printf(&tooltip, " (%s to %s)", format_value(median->low, unit).text,
                          format_value(median->high, unit).text);
        }
        svg_dot(out, x, y, 3.5, colour, tooltip.data);
        buffer_free(&tooltip);
    }
    free(whisker);
    free(join);
}

static void plot_sweep(plot_list *plots, const struct judgement *judgement,
                       const struct sweep *sweep) {
    size_t count;
    struct sweep_point *stations = sweep_stations(sweep, &count);
    struct plot plot = {.name = "sweep", .title = sweep_title(sweep)};
    double top = 10 + (sweep->of_variants ? 0 : svg_legend(&plot.svg, judgement, 0, true));
    struct range range = sweep_range(sweep);
    double padding = (range.high - range.low) / 20;
    struct panel panel = {{stations->at, stations[count - 1].at, 21, 97},
                          {range.low - padding, range.high + padding, top + AREA, top},
                          stations_are_geometric(stations, count)};
    if (panel.geometric) panel.across.low = log(panel.across.low);
    if (panel.geometric) panel.across.high = log(panel.across.high);
    svg_value_grid(&plot.svg, &panel.up, panel.across.from, sweep_example(sweep)->unit);
    draw_values(&plot.svg, &panel, stations, count);
    char *along = xformat("%s →", sweep->parameter);
    svg_text(&plot.svg, 100, top + AREA + 32, "small end", along, 40);
    free(along);
    vector_each(curve, &sweep->curves) {
        const char *colour =
            sweep->of_variants ? "v1"
                               : variant_class(judgement, curve->points.items->series->variant_id);
        draw_curve(&plot.svg, &panel, sweep, curve, colour);
    }
    plot.height = top + AREA + 38;
    vector_push(plots, plot);
    free(stations);
}

void plot_sweeps(plot_list *plots, const struct judgement *judgement) {
    sweep_list sweeps = sweeps_of(judgement);
    for (size_t i = 0; i < sweeps.count && i < MOST_PLOTS; i++)
        plot_sweep(plots, judgement, &sweeps.items[i]);
    sweep_list_free(&sweeps);
}
