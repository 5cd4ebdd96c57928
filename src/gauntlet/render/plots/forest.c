// Each ratio as a dot on its interval, around the line of no change and the band of the margin.
#include "base/text.h"
#include "model/metric.h"
#include "render/plots/plots.h"

#include <math.h>

enum { MOST_LANES = 30, MOST_LANES_OF_ALL = 5000, MOST_FORESTS = 12, LANE = 14, SCALE = 22 };

// Labels keep to the left of the lanes, and the lanes' figures to the right of this.
#define LANES_END 86.0

struct forest {
    const struct judgement *judgement;
    struct buffer lanes;
    struct axis axis;
    bool long_labels;
    double padding; // above and below a row's lanes
    double y, row_top;
    bool by_variant; // colours tell variants apart, and not verdicts
};

// Small text in two lines holds a name that one line would not.
enum { ONE_LINE = 16, SMALL_LINE = 20, SMALL_LINE_HEIGHT = 12 };

static void open_row(struct forest *forest) {
    forest->row_top = forest->y;
    forest->y += forest->padding;
}

static void draw_long_label(struct buffer *out, double middle, const char *label) {
    char *text = text_printable(label);
    size_t split = text_fitting(text, SMALL_LINE);
    if (!text[split]) {
        svg_text(out, 0, middle + 4, "name", text, SMALL_LINE);
        free(text);
        return;
    }
    for (size_t end = split; end > 0 && text_width(text + end) <= SMALL_LINE; end--) {
        if (text[end - 1] != ' ' && text[end - 1] != '/') continue;
        split = end;
        break;
    }
    svg_text(out, 0, middle + 4 + SMALL_LINE_HEIGHT / 2.0, "name", text + split, SMALL_LINE);
    text[split] = '\0';
    svg_text(out, 0, middle + 4 - SMALL_LINE_HEIGHT / 2.0, "name", text, SMALL_LINE);
    free(text);
}

// The label goes level with the middle of the row's lanes.
static void close_row(struct forest *forest, const char *classes, const char *label) {
    forest->y += forest->padding;
    double middle = (forest->row_top + forest->y) / 2;
    if (forest->long_labels && !text_equal(classes, "strong"))
        draw_long_label(&forest->lanes, middle, label);
    else
        svg_text(&forest->lanes, 0, middle + 4, classes, label, ONE_LINE);
    svg_line(&forest->lanes, 0, forest->y, 100, forest->y, "grid");
}

static void draw_lane(struct forest *forest, struct estimate ratio, const char *colour,
                      const char *variant, const char *verdict) {
    double y = forest->y + LANE / 2.0;
    char *tooltip = xformat("%s: %s, %s", variant, format_ratio(ratio.value).text, verdict);
    char *whisker = xformat("whisker %s", colour);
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
    open_row(forest);
    vector_each(overall, &judgement->overall) {
        if (overall->metric != metric) continue;
        size_t variant = index_find(&judgement->result->variants, overall->variant);
        draw_lane(forest, (struct estimate){overall->ratio, overall->low, overall->high},
                  forest->by_variant ? variant_class(judgement, variant) : "total",
                  overall->variant, "geometric mean");
    }
    close_row(forest, "strong", "Overall");
}

static char *label_of(const struct comparison *row, bool one_benchmark) {
    return xformat("%s%s", one_benchmark ? row->variant->variant : row->variant->benchmark,
                   row->is_control ? " (control)" : "");
}

static void draw_rows(struct forest *forest, const comparison_list *rows, bool one_benchmark) {
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        const char *benchmark = rows->items[first]->variant->benchmark;
        open_row(forest);
        do {
            const struct comparison *row = rows->items[end++];
            const char *verdict = verdict_name(row->verdict);
            draw_lane(forest, row->ratio,
                      forest->by_variant
                          ? variant_class(forest->judgement, row->variant->variant_id)
                          : verdict,
                      row->variant->variant, verdict);
        } while (!one_benchmark && end < rows->count &&
                 rows->items[end]->variant->benchmark == benchmark);
        char *label = label_of(rows->items[first], one_benchmark);
        close_row(forest, "label", label);
        free(label);
    }
}

static void make_room_for_labels(struct forest *forest, const comparison_list *rows,
                                 bool one_benchmark) {
    // In percent of a phone's width. Wider plots have room to spare.
    const double character = 2.4;
    size_t longest = strlen("Overall");
    vector_each(row, rows) {
        char *label = label_of(*row, one_benchmark), *printable = text_printable(label);
        if (text_width(printable) > longest) longest = text_width(printable);
        free(printable);
        free(label);
    }
    forest->long_labels = longest > ONE_LINE;
    forest->padding = longest > SMALL_LINE ? 8 : 5;
    forest->axis.from = character * (double)((forest->long_labels ? ONE_LINE : longest) + 2);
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
    svg_text(out, axis->from, forest->y + 15, "small", lower ? "← better" : "← worse", 10);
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
    struct axis axis = {-0.05, 0.05, 0, LANES_END};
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
    make_room_for_labels(&forest, &rows, one_benchmark);
    struct plot plot = {.name = "forest"};
    bool lone = !one_benchmark && !forest.by_variant;
    plot.title = xformat("%s: %s over %s%s", metric_title(first->metric),
                         lone ? first->variant : "each variant", judgement->baseline,
                         cut && !one_benchmark ? ", largest changes" : "");
    if (forest.by_variant) forest.y = svg_legend(&plot.svg, judgement, 0, false);
    double top = forest.y += SCALE;
    if (!one_benchmark) draw_overall(&forest, first->metric);
    draw_rows(&forest, &rows, one_benchmark);
    draw_scale(&plot.svg, &forest, top, first->better);
    buffer_puts(&plot.svg, buffer_text(&forest.lanes));
    plot.height = forest.y + SCALE;
    vector_push(plots, plot);
    buffer_free(&forest.lanes);
    vector_free(&rows);
}

void plot_forests(plot_list *plots, const struct judgement *judgement, bool all) {
    id_list metrics = chosen_metrics(judgement, all ? METRICS_ALL : METRICS_USUAL);
    for (size_t i = 0; i < metrics.count && i < MOST_FORESTS; i++)
        plot_forest(plots, judgement, metrics.items[i], all);
    vector_free(&metrics);
}
