// Each ratio as a dot on its interval, around the line of no change and the band of the margin.
#include "base/text.h"
#include "model/metric.h"
#include "render/plots/plots.h"

#include <math.h>

enum {
    MOST_LANES = 30,
    MOST_LANES_OF_ALL = 5000,
    MOST_FORESTS = 12,
    LABEL = 19,
    LANE = 13,
    SCALE = 22
};

// Lanes keep to the left of this, and their figures to the right.
#define LANES_END 84.0

struct forest {
    const struct judgement *judgement;
    struct buffer lanes;
    struct axis axis;
    double y;
    bool by_variant; // colours tell variants apart, and not verdicts
};

static void draw_label(struct forest *forest, const char *classes, const char *text) {
    forest->y += LABEL;
    svg_text(&forest->lanes, 0, forest->y - 4, classes, text, 44);
}

static void draw_lane(struct forest *forest, struct estimate ratio, const char *colour,
                      const char *variant, const char *verdict) {
    double y = forest->y + LANE / 2.0;
    char *tooltip = xformat("%s: %s, %s", variant, format_ratio(ratio.value).text, verdict);
    char *whisker = xformat("whisker %s", colour);
    svg_line(&forest->lanes, 0, y, LANES_END, y, "guide");
    if (!isnan(ratio.low))
        svg_line(&forest->lanes, axis_place(&forest->axis, log(ratio.low)), y,
                 axis_place(&forest->axis, log(ratio.high)), y, whisker);
    svg_dot(&forest->lanes, axis_place(&forest->axis, log(ratio.value)), y, 4.5, colour, tooltip);
    svg_text(&forest->lanes, 100, y + 4, "small end", format_ratio(ratio.value).text, 10);
    forest->y += LANE;
    free(whisker);
    free(tooltip);
}

static void draw_overall(struct forest *forest, const char *metric) {
    const struct judgement *judgement = forest->judgement;
    draw_label(forest, "strong", "Overall");
    vector_each(overall, &judgement->overall) {
        if (overall->metric != metric) continue;
        size_t variant = index_find(&judgement->result->variants, overall->variant);
        draw_lane(forest, (struct estimate){overall->ratio, NAN, NAN},
                  forest->by_variant ? variant_class(judgement, variant) : "total",
                  overall->variant, "geometric mean");
    }
    forest->y += 6;
}

static void draw_rows(struct forest *forest, const comparison_list *rows, bool one_benchmark) {
    const char *benchmark = NULL;
    vector_each(each, rows) {
        const struct comparison *row = *each;
        const struct series *series = row->variant;
        if (one_benchmark || series->benchmark != benchmark) {
            char *label = xformat("%s%s", one_benchmark ? series->variant : series->benchmark,
                                  row->is_control ? " (control)" : "");
            draw_label(forest, "label", label);
            free(label);
        }
        benchmark = series->benchmark;
        const char *verdict = verdict_name(row->verdict);
        draw_lane(forest, row->ratio,
                  forest->by_variant ? variant_class(forest->judgement, series->variant_id)
                                     : verdict,
                  series->variant, verdict);
    }
}

static void draw_scale(struct buffer *out, const struct forest *forest, double top,
                       enum direction better) {
    const struct axis *axis = &forest->axis;
    double margin = forest->judgement->result->criteria.margin, ticks[MOST_TICKS];
    double left = axis_place(axis, log1p(-fmin(margin, 0.99)));
    buffer_printf(
        out, "<rect x=\"%.2f%%\" y=\"%.0f\" width=\"%.2f%%\" height=\"%.0f\" class=\"band\"/>\n",
        left, top, axis_place(axis, log1p(margin)) - left, forest->y - top);
    for (size_t i = 0, count = ratio_ticks(axis, ticks); i < count; i++) {
        double x = axis_place(axis, log(ticks[i]));
        char *text = xformat("%g", ticks[i]);
        svg_line(out, x, top, x, forest->y, "grid");
        svg_text(out, x, top - 6, "small middle", text, 10);
        free(text);
    }
    svg_line(out, axis_place(axis, 0), top, axis_place(axis, 0), forest->y, "zero");
    bool lower = better == LOWER_IS_BETTER;
    svg_text(out, 0, forest->y + 15, "small", lower ? "← better" : "← worse", 10);
    svg_text(out, LANES_END, forest->y + 15, "small end", lower ? "worse →" : "better →", 10);
}

// The comparisons that have a ratio: all of them, or those of the benchmarks that changed most.
static comparison_list choose_rows(const struct judgement *judgement, size_t metric, size_t most,
                                   bool *cut) {
    comparison_list all = comparisons_on(judgement, metric), rows = {0};
    *cut = all.count > most + most / 4;
    if (*cut) sort_by_interest(all.items, all.count);
    size_t variants = index_count(&judgement->result->variants);
    struct index taken = {0};
    vector_each(each, &all) {
        const struct series *series = (*each)->variant;
        size_t known = index_count(&taken);
        if (*cut && rows.count >= most) break;
        if (index_add(&taken, series->benchmark) < known) continue;
        for (size_t id = 0; id < variants; id++) {
            comparison_ref row =
                judgement_find(judgement, series->benchmark,
                               index_key(&judgement->result->variants, id), series->metric);
            if (row && isfinite(log(row->ratio.value))) vector_push(&rows, row);
        }
    }
    index_free(&taken);
    vector_free(&all);
    return rows;
}

static struct axis axis_for(const struct judgement *judgement, const comparison_list *rows) {
    struct axis axis = {-0.05, 0.05, 3, LANES_END};
    vector_each(row, rows) axis_include(&axis, log((*row)->ratio.value));
    vector_each(overall, &judgement->overall) {
        if (overall->metric == rows->items[0]->variant->metric)
            axis_include(&axis, log(overall->ratio));
    }
    // One wild interval runs off the edge, and does not squeeze the rest.
    double reach = axis.high - axis.low, lowest = axis.low - reach, highest = axis.high + reach;
    vector_each(row, rows) {
        if (isnan((*row)->ratio.low)) continue;
        axis_include(&axis, fmax(log((*row)->ratio.low), lowest));
        axis_include(&axis, fmin(log((*row)->ratio.high), highest));
    }
    axis.low -= reach / 20;
    axis.high += reach / 20;
    return axis;
}

static void plot_forest(plot_list *plots, const struct judgement *judgement, size_t metric,
                        bool all) {
    const struct result *result = judgement->result;
    bool cut, one_benchmark = index_count(&result->benchmarks) == 1;
    comparison_list rows =
        choose_rows(judgement, metric, all ? MOST_LANES_OF_ALL : MOST_LANES, &cut);
    if (rows.count == 0) return;
    const struct series *first = rows.items[0]->variant;
    struct forest forest = {.judgement = judgement, .axis = axis_for(judgement, &rows)};
    forest.by_variant = !one_benchmark && index_count(&result->variants) > 2;
    struct plot plot = {.name = "forest"};
    bool lone = !one_benchmark && !forest.by_variant;
    plot.title = xformat("%s: %s over %s%s", metric_title(first->metric),
                         lone ? first->variant : "each variant", judgement->baseline,
                         cut && !one_benchmark ? ", largest changes" : "");
    if (forest.by_variant) forest.y = svg_legend(&plot.svg, judgement, 0, false);
    double top = forest.y += SCALE;
    if (!one_benchmark) draw_overall(&forest, first->metric);
    draw_rows(&forest, &rows, one_benchmark);
    forest.y += 8;
    draw_scale(&plot.svg, &forest, top, first->better);
    buffer_puts(&plot.svg, buffer_text(&forest.lanes));
    plot.height = forest.y + SCALE;
    vector_push(plots, plot);
    buffer_free(&forest.lanes);
    vector_free(&rows);
}

void plot_forests(plot_list *plots, const struct judgement *judgement, bool all) {
    id_list metrics = shown_metrics(judgement, all);
    for (size_t i = 0; i < metrics.count && i < MOST_FORESTS; i++)
        plot_forest(plots, judgement, metrics.items[i], all);
    vector_free(&metrics);
}
