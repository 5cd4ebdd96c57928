// The main metric against peak memory, both over the baseline's: what each variant's speed costs.
#include "model/metric.h"
#include "render/plots/plots.h"

#include <math.h>

enum { TOP = 32, BOTTOM = 270, HEIGHT = 312, LINE = 14, MOST_POINTS = 64 };

struct point {
    size_t variant;
    struct estimate speed, memory; // logarithms
    double x, y, label_y;
};
typedef VECTOR(struct point) point_list;

static struct estimate log_ratio(const struct judgement *judgement, const char *variant,
                                 const char *metric) {
    if (variant == judgement->baseline) return (struct estimate){0, NAN, NAN};
    const struct overall *overall = judgement_overall(judgement, variant, metric);
    if (!overall) return (struct estimate){NAN, NAN, NAN};
    return (struct estimate){log(overall->ratio), log(overall->low), log(overall->high)};
}

static void include(struct axis *axis, struct estimate estimate) {
    axis_include(axis, estimate.value);
    axis_include(axis, estimate.low);
    axis_include(axis, estimate.high);
}

static void pad(struct axis *axis) {
    double padding = (axis->high - axis->low) / 10;
    axis->low -= padding;
    axis->high += padding;
}

static void draw_grid(struct buffer *out, const struct axis *across, const struct axis *up) {
    double ticks[MOST_TICKS];
    for (int vertical = 0; vertical < 2; vertical++) {
        const struct axis *axis = vertical ? up : across;
        for (size_t i = 0, count = ratio_ticks(axis, ticks); i < count; i++) {
            double at = axis_place(axis, log(ticks[i]));
            char *text = xformat("%g", ticks[i]);
            if (vertical) {
                svg_line(out, across->from, at, 100, at, "grid");
                svg_text(out, across->from - 1, at + 4, "small end", text, 10);
            } else {
                svg_line(out, at, TOP, at, BOTTOM, "grid");
                svg_text(out, at, BOTTOM + 16, "small middle", text, 10);
            }
            free(text);
        }
    }
    svg_line(out, axis_place(across, 0), TOP, axis_place(across, 0), BOTTOM, "zero");
    svg_line(out, across->from, axis_place(up, 0), 100, axis_place(up, 0), "zero");
}

void draw_ratio_frame(struct plot *plot, struct axis *across, struct axis *up,
                      const char *across_metric, const char *up_metric) {
    *across = (struct axis){across->low, across->high, 10, 98};
    *up = (struct axis){up->low, up->high, BOTTOM, TOP};
    plot->height = HEIGHT;
    pad(across);
    pad(up);
    draw_grid(&plot->svg, across, up);
    char *rising = xformat("↑ %s", metric_title(up_metric));
    char *along = xformat("%s →", metric_title(across_metric));
    svg_text(&plot->svg, 0, 11, "small", rising, 40);
    svg_text(&plot->svg, 100, HEIGHT - 6, "small end", along, 40);
    free(along);
    free(rising);
}

// A label goes above its point, or else below, as far down as it takes to clear the others.
static void place_label(struct point *point, const struct point *first) {
    point->label_y = point->y - 11;
    for (const struct point *other = first; other < point; other++) {
        bool near = fabs(other->x - point->x) < 20;
        if (!near || point->label_y >= fmax(other->label_y + LINE, other->y + 18)) continue;
        point->label_y = fmax(point->y + 21, other->label_y + LINE);
    }
}

static int by_height(const void *a, const void *b) {
    double x = ((const struct point *)a)->memory.value, y = ((const struct point *)b)->memory.value;
    return (x < y) - (x > y);
}

static void draw_points(struct buffer *out, const struct judgement *judgement, point_list *points,
                        const struct axis *across, const struct axis *up) {
    enum { MOST_LABELLED = 12 };
    qsort(points->items, points->count, sizeof *points->items, by_height);
    vector_each(point, points) {
        const char *name = index_key(&judgement->result->variants, point->variant);
        const char *colour = variant_class(judgement, point->variant);
        char *whisker = xformat("whisker faint %s", colour);
        point->x = axis_place(across, point->speed.value);
        point->y = axis_place(up, point->memory.value);
        if (!isnan(point->speed.low))
            svg_line(out, axis_place(across, point->speed.low), point->y,
                     axis_place(across, point->speed.high), point->y, whisker);
        if (!isnan(point->memory.low))
            svg_line(out, point->x, axis_place(up, point->memory.low), point->x,
                     axis_place(up, point->memory.high), whisker);
        svg_dot(out, point->x, point->y, 6, colour, name);
        free(whisker);
        if (points->count > MOST_LABELLED && name != judgement->baseline) continue;
        place_label(point, points->items);
        const char *anchor = point->x < 25 ? "" : point->x > 80 ? "end" : "middle";
        char *classes = xformat("label tinted %s %s", colour, anchor);
        svg_text(out, point->x, point->label_y, classes, name, 22);
        free(classes);
    }
}

void plot_memory(plot_list *plots, const struct judgement *judgement) {
    const struct result *result = judgement->result;
    bool server = index_find(&result->metrics, "server-peak-rss") != NOT_FOUND;
    const char *memory = server ? "server-peak-rss" : "peak-rss", *speed = judgement->main_metric;
    if (!speed || metric_is_peak_memory(speed)) return;
    point_list points = {0};
    struct axis across = {-0.03, 0.03, 0, 0}, up = across;
    for (size_t id = 0; id < index_count(&result->variants) && id < MOST_POINTS; id++) {
        const char *variant = index_key(&result->variants, id);
        struct point point = {.variant = id,
                              .speed = log_ratio(judgement, variant, speed),
                              .memory = log_ratio(judgement, variant, memory)};
        if (!isfinite(point.speed.value) || !isfinite(point.memory.value)) continue;
        include(&across, point.speed);
        include(&up, point.memory);
        vector_push(&points, point);
    }
    if (points.count > 1) {
        struct plot plot = {.name = "memory"};
        plot.title = xformat("%s against %s, over %s", metric_title(speed), metric_title(memory),
                             judgement->baseline);
        draw_ratio_frame(&plot, &across, &up, speed, memory);
        draw_points(&plot.svg, judgement, &points, &across, &up);
        vector_push(plots, plot);
    }
    vector_free(&points);
}
