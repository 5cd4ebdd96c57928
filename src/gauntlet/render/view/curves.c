#include "render/view/curves.h"

#include "base/units.h"
#include "judge/curve.h"
#include "model/metric.h"

#include <math.h>
#include <stdio.h>

static struct table empty_table(const struct curve *curve) {
    const struct series *series = curve->unlimited;
    struct table table = {.title = xformat("%s: slowdown under each memory limit (%s)",
                                           series->benchmark, metric_title(series->metric))};
    table_column(&table, "variant", COLUMN_TEXT);
    table_column(&table, "no limit", COLUMN_FIGURE);
    vector_each(point, &curve->points) table_column(&table, point->label, COLUMN_FIGURE);
    char *title = xformat("within %s at", format_percent(CURVE_TOLERANCE).text);
    table_column(&table, title, COLUMN_FIGURE);
    free(title);
    return table;
}

static void add_point(struct table *table, const struct curve_point *point) {
    struct figure text = {"-"};
    if (point->out_of_memory) text = (struct figure){"OOM"};
    if (!isnan(point->slowdown))
        snprintf(text.text, sizeof text.text, "%.*fx", point->slowdown < 10 ? 2 : 0,
                 point->slowdown);
    bool is_bad = point->out_of_memory || point->slowdown > 1 + CURVE_TOLERANCE;
    table_cell(table, text.text, point->slowdown, is_bad ? TONE_BAD : TONE_PLAIN);
}

static void add_row(struct table *table, const struct curve *curve) {
    double median = series_median(curve->unlimited);
    table_text(table, curve->unlimited->variant);
    table_cell(table, format_value(median, curve->unlimited->unit).text, median, TONE_PLAIN);
    vector_each(point, &curve->points) add_point(table, point);
    if (curve->smallest)
        table_cell(table, curve->smallest->label, (double)curve->smallest->limit, TONE_PLAIN);
    else
        table_cell(table, "none", NAN, TONE_QUIET);
}

void add_curve_tables(table_list *tables, const struct judgement *judgement) {
    curve_list curves = curves_of(judgement);
    vector_each(curve, &curves) {
        if (curve == curves.items || curve[-1].unlimited->benchmark != curve->unlimited->benchmark)
            vector_push(tables, empty_table(curve));
        add_row(vector_last(tables), curve);
    }
    curve_list_free(&curves);
}

static void write_curve(struct json_writer *json, const struct curve *curve) {
    write_open(json, NULL, '{');
    write_string(json, "benchmark", curve->unlimited->benchmark);
    write_string(json, "variant", curve->unlimited->variant);
    write_string(json, "metric", curve->unlimited->metric);
    write_number(json, "smallest_limit", curve->smallest ? (double)curve->smallest->limit : NAN);
    write_open(json, "points", '[');
    vector_each(point, &curve->points) {
        write_open(json, NULL, '{');
        write_number(json, "limit", (double)point->limit);
        write_number(json, "slowdown", point->slowdown);
        write_bool(json, "oom", point->out_of_memory);
        write_close(json, '}');
    }
    write_close(json, ']');
    write_close(json, '}');
}

void write_curves(struct json_writer *json, const struct judgement *judgement) {
    curve_list curves = curves_of(judgement);
    if (curves.count) write_open(json, "memory_curves", '[');
    vector_each(curve, &curves) write_curve(json, curve);
    if (curves.count) write_close(json, ']');
    curve_list_free(&curves);
}
