#include "render/view/sweeps.h"

#include "base/text.h"
#include "model/metric.h"
#include "render/view/cells.h"

#include <float.h>
#include <math.h>

enum { ROWS = 8, COLUMNS = 60, LABEL = 10, MOST_DRAWN = 8 };

char *sweep_title(const struct sweep *sweep) {
    const struct series *series = sweep_example(sweep);
    return xformat("%s%s%s by %s%s", sweep->name, *sweep->name ? ": " : "",
                   metric_title(series->metric), sweep->parameter,
                   series->better == HIGHER_IS_BETTER ? " (higher is better)" : "");
}

struct chart {
    const struct sweep_point *stations;
    size_t station_count, curve_count;
    bool geometric;
    struct range range;
    char cells[ROWS + 1][COLUMNS + 1]; // the last row has the values
};

static char mark_of(const struct sweep *sweep, size_t curve) {
    return (char)(sweep->curves.count == 1 ? '*' : 'A' + curve);
}

// The curves stand side by side at each value, so that none hides another.
static int column_of(const struct chart *chart, double at, size_t curve) {
    double first = chart->stations->at, last = chart->stations[chart->station_count - 1].at;
    double share =
        chart->geometric ? log(at / first) / log(last / first) : (at - first) / (last - first);
    return 1 + (int)lround(share * (double)(COLUMNS - 2 - chart->curve_count)) + (int)curve;
}

static int row_of(const struct chart *chart, double value) {
    double share = (chart->range.high - value) / (chart->range.high - chart->range.low);
    return (int)lround(fmin(fmax(share, 0), 1) * (ROWS - 1));
}

static void draw_joins(struct chart *chart, const struct sweep_curve *curve, size_t number) {
    for (size_t i = 1; i < curve->points.count; i++) {
        const struct sweep_point *from = &curve->points.items[i - 1], *to = from + 1;
        int left = column_of(chart, from->at, number), right = column_of(chart, to->at, number);
        for (int column = left + 2; column < right - 1; column += 2) {
            double share = (double)(column - left) / (right - left);
            chart->cells[row_of(chart, (1 - share) * from->median.value + share * to->median.value)]
                        [column] = '.';
        }
    }
}

static void draw_points(struct chart *chart, const struct sweep *sweep, size_t number) {
    vector_each(point, &sweep->curves.items[number].points) {
        int column = column_of(chart, point->at, number);
        const struct estimate *median = &point->median;
        if (!isnan(median->low))
            for (int row = row_of(chart, median->high); row <= row_of(chart, median->low); row++)
                chart->cells[row][column] = '|';
        chart->cells[row_of(chart, median->value)][column] = mark_of(sweep, number);
    }
}

// A value that would touch the one before is left out. Numbers and sizes are ASCII.
static void draw_values(struct chart *chart) {
    for (size_t i = 0, free_from = 0; i < chart->station_count; i++) {
        const char *label = chart->stations[i].label;
        size_t length = strlen(label), column = (size_t)column_of(chart, chart->stations[i].at, 0);
        if (length > COLUMNS) continue;
        if (column + length > COLUMNS) column = COLUMNS - length;
        if (column < free_from) continue;
        memcpy(&chart->cells[ROWS][column], label, length);
        free_from = column + length + 1;
    }
}

static char *picture_of(const struct sweep *sweep, const struct sweep_point *stations,
                        size_t count) {
    struct chart chart = {.stations = stations,
                          .station_count = count,
                          .curve_count = sweep->curves.count,
                          .geometric = stations_are_geometric(stations, count),
                          .range = sweep_range(sweep)};
    for (size_t row = 0; row <= ROWS; row++) memset(chart.cells[row], ' ', COLUMNS);
    for (size_t i = 0; i < sweep->curves.count; i++) draw_joins(&chart, &sweep->curves.items[i], i);
    for (size_t i = 0; i < sweep->curves.count; i++) draw_points(&chart, sweep, i);
    draw_values(&chart);
    struct buffer text = {0};
    for (size_t row = 0; row <= ROWS; row++) {
        struct figure label = {""};
        if (row == 0 || row == ROWS - 1)
            label =
                format_value(row ? chart.range.low : chart.range.high, sweep_example(sweep)->unit);
        char *printable = text_printable(label.text), *shown = text_shorten(printable, LABEL);
        buffer_repeat(&text, " ", LABEL - text_width(shown));
        buffer_printf(&text, "%s %c%s", shown, row < ROWS ? '|' : ' ', chart.cells[row]);
        while (text.data[text.length - 1] == ' ' && text.length > 1)
            buffer_truncate(&text, text.length - 1);
        buffer_putc(&text, '\n');
        free(shown);
        free(printable);
    }
    return buffer_take(&text);
}

// "512 ms +/-2% +": the median, the farther end of its interval, and the verdict.
static void add_point(struct table *table, const struct judgement *judgement,
                      const struct sweep_point *point) {
    const struct series *series = point->series;
    const struct estimate *median = &point->median;
    const struct comparison *comparison =
        judgement_find(judgement, series->benchmark, series->variant, series->metric);
    double reach = fmax(median->high - median->value, median->value - median->low);
    struct buffer text = {0};
    buffer_puts(&text, format_value(median->value, series->unit).text);
    if (!isnan(reach))
        buffer_printf(&text, " +/-%s",
                      median->value != 0 ? format_percent(reach / fabs(median->value)).text
                                         : format_value(reach, series->unit).text);
    if (comparison) buffer_printf(&text, " %c", verdict_mark(comparison->verdict));
    table_cell(table, text.data, median->value,
               comparison ? verdict_tone(comparison->verdict) : TONE_PLAIN);
    buffer_free(&text);
}

void add_sweep_table(table_list *tables, const struct judgement *judgement,
                     const struct sweep *sweep) {
    size_t count, curves = sweep->curves.count;
    struct sweep_point *stations = sweep_stations(sweep, &count);
    struct table table = {.title = sweep_title(sweep),
                          .legend =
                              "medians with 95% intervals; + better, - worse, = same, ? unclear"};
    if (curves <= MOST_DRAWN) table.picture = picture_of(sweep, stations, count);
    table_column(&table, sweep->parameter, COLUMN_FIGURE);
    for (size_t i = 0; i < curves; i++) {
        const char *name = *sweep->curves.items[i].name ? sweep->curves.items[i].name : "median";
        char *title = table.picture && curves > 1 ? xformat("%c: %s", mark_of(sweep, i), name)
                                                  : xstrdup(name);
        table_column(&table, title, COLUMN_FIGURE);
        free(title);
    }
    size_t *next = xcalloc(curves, sizeof *next);
    for (size_t row = 0; row < count; row++) {
        table_cell(&table, stations[row].label, stations[row].at, TONE_PLAIN);
        for (size_t i = 0; i < curves; i++) {
            const struct sweep_curve *curve = &sweep->curves.items[i];
            if (next[i] < curve->points.count &&
                curve->points.items[next[i]].at == stations[row].at)
                add_point(&table, judgement, &curve->points.items[next[i]++]);
            else
                table_text(&table, "");
        }
    }
    free(next);
    free(stations);
    table_list_add(tables, &table);
}

struct range sweep_range(const struct sweep *sweep) {
    struct range medians = {NAN, NAN}, bounds = {NAN, NAN};
    vector_each(curve, &sweep->curves) {
        vector_each(point, &curve->points) {
            const struct estimate *median = &point->median;
            medians =
                (struct range){fmin(medians.low, median->value), fmax(medians.high, median->value)};
            bounds = (struct range){fmin(bounds.low, median->low), fmax(bounds.high, median->high)};
        }
    }
    // One wild interval runs off the edge. A flat curve gets some height, or noise would fill it.
    double least = fmax(fabs(medians.high) / 10, DBL_MIN);
    double room = fmax(medians.high - medians.low, least) / 2;
    struct range range = {fmax(fmin(medians.low, bounds.low), medians.low - room),
                          fmin(fmax(medians.high, bounds.high), medians.high + room)};
    double lacking = fmax(least - (range.high - range.low), 0) / 2;
    return (struct range){range.low - lacking, range.high + lacking};
}
