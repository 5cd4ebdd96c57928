// A row for each benchmark: in a table for each variant, or in one matrix.
#include "base/sort.h"
#include "base/text.h"
#include "render/view/cells.h"
#include "render/view/curves.h"
#include "render/view/matrix.h"
#include "render/view/summary.h"
#include "render/view/sweeps.h"
#include "render/view/view.h"

#include <math.h>

static int by_variant(const void *a, const void *b) {
    const struct comparison *x = *(comparison_ref *)a, *y = *(comparison_ref *)b;
    if (x->variant->variant_id == y->variant->variant_id) return (x > y) - (x < y);
    return x->variant->variant_id < y->variant->variant_id ? -1 : 1;
}

// A row for each benchmark on which a failure left the two variants nothing to compare.
static void add_failed_rows(struct table *table, const struct judgement *judgement,
                            const struct series *like) {
    const struct result *result = judgement->result;
    enum { MOST_FAILED_ROWS = 24 };
    struct index listed = {0};
    vector_each(failure, &result->failures) {
        const char *benchmark = failure->benchmark;
        size_t known = index_count(&listed);
        if (failure->variant != like->variant && failure->variant != judgement->baseline) continue;
        if (judgement_find(judgement, benchmark, like->variant, like->metric)) continue;
        if (known == MOST_FAILED_ROWS || index_add(&listed, benchmark) < known) continue;
        table_text(table, benchmark);
        const char *sides[] = {judgement->baseline, like->variant};
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            const struct series *series = result_find(result, benchmark, sides[i], like->metric);
            if (series && series->samples.count)
                add_value(table, series_median(series), series->unit);
            else
                table_cell(table, "-", NAN, TONE_QUIET);
        }
        add_no_finding(table, failure_word(result, benchmark, failure->variant), TONE_BAD);
    }
    index_free(&listed);
}

static void add_table_of_variant(table_list *tables, const struct judgement *judgement,
                                 comparison_ref *rows, size_t count, size_t shown) {
    enum { WIDEST_HEADING = 12 };
    if (shown < count) lead_by_interest(rows, count, shown);
    const struct series *series = rows[0]->variant;
    const char *names[] = {rows[0]->baseline->variant, series->variant};
    char *heading = metric_heading(series);
    struct table table = {.title = xformat("%s over %s: %s%s", names[1], names[0], heading,
                                           shown < count ? ", largest changes" : ""),
                          .rows_left_out = count - shown};
    free(heading);
    double alpha = joint_level(rows, shown);
    bool short_names = strlen(names[0]) <= WIDEST_HEADING && strlen(names[1]) <= WIDEST_HEADING;
    table_column(&table, "benchmark", COLUMN_TEXT);
    table_column(&table, short_names ? names[0] : "baseline", COLUMN_FIGURE);
    table_column(&table, short_names ? names[1] : "variant", COLUMN_FIGURE);
    add_finding_columns(&table, alpha);
    for (size_t i = 0; i < shown; i++) {
        table_text(&table, rows[i]->variant->benchmark);
        add_value(&table, rows[i]->baseline_median, rows[i]->baseline->unit);
        add_value(&table, rows[i]->variant_median, rows[i]->variant->unit);
        add_finding(&table, rows[i]);
    }
    if (series->metric == judgement->main_metric) add_failed_rows(&table, judgement, series);
    table_list_add(tables, &table);
}

static void add_table_for_each_variant(table_list *tables, const struct judgement *judgement,
                                       size_t metric, size_t most_rows) {
    comparison_list list = comparisons_on(judgement, metric);
    if (list.count == 0) return;
    sort_items(list.items, list.count, sizeof(comparison_ref), by_variant);
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        const char *variant = list.items[first]->variant->variant;
        while (end < list.count && list.items[end]->variant->variant == variant) end++;
        size_t count = end - first;
        add_table_of_variant(tables, judgement, list.items + first, count,
                             count < most_rows ? count : most_rows);
    }
    vector_free(&list);
}

// With nothing to compare, the figures themselves.
static void add_figures_table(table_list *tables, const struct result *result, size_t metric,
                              size_t most_rows) {
    static const char *const figures[] = {"median", "lowest", "highest", "samples"};
    struct table table = {0};
    table_column(&table, "benchmark", COLUMN_TEXT);
    table_column(&table, "variant", COLUMN_TEXT);
    for (size_t i = 0; i < COUNT_OF(figures); i++) table_column(&table, figures[i], COLUMN_FIGURE);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (series->metric_id != metric || series->samples.count == 0) continue;
        if (!table.title) table.title = metric_heading(series);
        if (table_rows(&table) == most_rows) {
            table.rows_left_out++;
            continue;
        }
        double count = (double)series->samples.count;
        struct range range = count > 1 ? range_of(series) : (struct range){NAN, NAN};
        table_text(&table, series->benchmark);
        table_text(&table, index_count(&result->variants) > 1 ? series->variant : "");
        add_value(&table, series_median(series), series->unit);
        add_value(&table, range.low, series->unit);
        add_value(&table, range.high, series->unit);
        table_cell(&table, format_exact(count).text, count, TONE_QUIET);
    }
    table_list_add(tables, &table);
}

bool is_one_race(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    return index_count(&result->benchmarks) == 1 && index_count(&result->variants) > 1;
}

void add_benchmark_tables(table_list *tables, const struct judgement *judgement, size_t metric,
                          struct extent extent) {
    if (is_one_race(judgement)) return;
    if (judgement->comparisons.count == 0)
        add_figures_table(tables, judgement->result, metric, extent.rows);
    else if (extent.rows == ALL_ROWS || !add_matrix(tables, judgement, metric, extent))
        add_table_for_each_variant(tables, judgement, metric, extent.rows);
}

table_list opening_tables(const struct judgement *judgement) {
    table_list tables = {0};
    if (judgement->main_metric)
        add_summary_table(&tables, judgement,
                          index_find(&judgement->result->metrics, judgement->main_metric),
                          memory_metric(judgement));
    return tables;
}

table_list full_tables(const struct judgement *judgement, enum metric_choice choice,
                       bool after_opening) {
    table_list tables = {0};
    id_list metrics = chosen_metrics(judgement, choice);
    vector_each(metric, &metrics) {
        if (!after_opening || metric != metrics.items)
            add_summary_table(&tables, judgement, *metric, NOT_FOUND);
        add_benchmark_tables(&tables, judgement, *metric, (struct extent){.rows = ALL_ROWS});
    }
    add_curve_tables(&tables, judgement);
    sweep_list sweeps = sweeps_of(judgement);
    vector_each(sweep, &sweeps) add_sweep_table(&tables, judgement, sweep);
    sweep_list_free(&sweeps);
    vector_free(&metrics);
    return tables;
}
