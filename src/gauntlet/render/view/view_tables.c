// The tables of a report. One benchmark gets a row for each variant; several get the overall
// figures and then a row for each benchmark: in a table for each variant, or in one matrix.
#include "base/sort.h"
#include "base/text.h"
#include "model/metric.h"
#include "render/view/cells.h"
#include "render/view/curves.h"
#include "render/view/matrix.h"
#include "render/view/view.h"

#include <math.h>

static double joint_level(double so_far, const struct comparison *comparison) {
    return isnan(so_far) || so_far == comparison->alpha ? comparison->alpha : 0;
}

static void finish(table_list *tables, struct table *table) {
    table_drop_empty_columns(table);
    if (table_rows(table))
        vector_push(tables, *table);
    else
        table_free(table);
}

// "system (glibc 2.36)", where the name does not say what served the program.
static char *variant_label(const struct result *result, const char *variant) {
    vector_each(proof, &result->proofs) {
        if (proof->variant == variant && proof->served_by && text_ends_with(variant, "system"))
            return xformat("%s (%s)", variant, proof->served_by);
    }
    return xstrdup(variant);
}

static void add_variant_row(struct table *table, const struct judgement *judgement, size_t id,
                            size_t metric) {
    const struct result *result = judgement->result;
    const char *variant = index_key(&result->variants, id);
    const char *failed = failure_word(result, index_key(&result->benchmarks, 0), variant);
    const struct series *series = result_find_ids(result, 0, id, metric);
    if (!series && !failed) return;
    char *label = variant_label(result, variant);
    table_text(table, label);
    free(label);
    add_value(table, series ? series_median(series) : NAN, series ? series->unit : "");
    const struct comparison *comparison =
        series ? judgement_find(judgement, series->benchmark, variant, series->metric) : NULL;
    if (failed)
        add_no_finding(table, failed, TONE_BAD);
    else if (comparison)
        add_finding(table, comparison);
    else
        add_no_finding(table, variant == judgement->baseline ? "baseline" : "", TONE_QUIET);
}

static void add_variants_table(table_list *tables, const struct judgement *judgement,
                               size_t metric) {
    const struct result *result = judgement->result;
    size_t baseline = index_find(&result->variants, judgement->baseline);
    struct table table = {0};
    double alpha = NAN;
    for (size_t id = 0; id < index_count(&result->variants); id++) {
        const struct series *series = result_find_ids(result, 0, id, metric);
        if (!series) continue;
        if (!table.title) table.title = metric_heading(series);
        const struct comparison *comparison =
            judgement_find(judgement, series->benchmark, series->variant, series->metric);
        if (comparison) alpha = joint_level(alpha, comparison);
    }
    if (!table.title) return;
    table_column(&table, "variant", COLUMN_TEXT);
    table_column(&table, "median", COLUMN_FIGURE);
    add_finding_columns(&table, alpha);
    add_variant_row(&table, judgement, baseline, metric);
    for (size_t id = 0; id < index_count(&result->variants); id++)
        if (id != baseline) add_variant_row(&table, judgement, id, metric);
    finish(tables, &table);
}

static void add_overall_row(struct table *table, const struct overall *overall) {
    static const enum verdict order[] = {VERDICT_BETTER, VERDICT_WORSE, VERDICT_SAME,
                                         VERDICT_UNCLEAR};
    bool gained = (overall->ratio > 1) == (overall->better == HIGHER_IS_BETTER);
    enum verdict lean = gained ? VERDICT_BETTER : VERDICT_WORSE;
    table_text(table, overall->variant);
    table_text(table, metric_title(overall->metric));
    table_cell(table, format_ratio(overall->ratio).text, overall->ratio, TONE_PLAIN);
    table_cell(table, format_ratio(overall->over_control).text, overall->over_control, TONE_PLAIN);
    table_cell(table, "", log(overall->ratio),
               overall->verdicts[lean] ? verdict_tone(lean) : TONE_QUIET);
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        double count = (double)overall->verdicts[order[i]];
        table_cell(table, count ? format_exact(count).text : "", count ? count : NAN,
                   verdict_tone(order[i]));
    }
}

static void add_overall_table(table_list *tables, const struct judgement *judgement,
                              const id_list *metrics) {
    struct table table = {
        .title = xformat("Overall: the geometric mean of ratios to %s", judgement->baseline)};
    table_column(&table, "variant", COLUMN_TEXT);
    table_column(&table, "metric", COLUMN_TEXT);
    table_column(&table, "ratio", COLUMN_FIGURE);
    table_column(&table, "/control", COLUMN_FIGURE);
    table_column(&table, "", COLUMN_BAR);
    static const char *const counts[] = {"better", "worse", "same", "unclear"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) table_column(&table, counts[i], COLUMN_FIGURE);
    vector_each(metric, metrics) {
        vector_each(overall, &judgement->overall) {
            if (overall->metric == index_key(&judgement->result->metrics, *metric))
                add_overall_row(&table, overall);
        }
    }
    finish(tables, &table);
}

static int by_variant(const void *a, const void *b) {
    const struct comparison *x = *(comparison_ref *)a, *y = *(comparison_ref *)b;
    if (x->variant->variant_id == y->variant->variant_id) return (x > y) - (x < y);
    return x->variant->variant_id < y->variant->variant_id ? -1 : 1;
}

// A row for each benchmark on which a failure left the two variants nothing to compare.
static void add_failed_rows(struct table *table, const struct judgement *judgement,
                            const struct series *like) {
    const struct result *result = judgement->result;
    struct index listed = {0};
    vector_each(failure, &result->failures) {
        const char *benchmark = failure->benchmark;
        size_t known = index_count(&listed);
        if (failure->variant != like->variant && failure->variant != judgement->baseline) continue;
        if (judgement_find(judgement, benchmark, like->variant, like->metric)) continue;
        if (known == WHOLE_TABLE || index_add(&listed, benchmark) < known) continue;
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

static void add_benchmarks_table(table_list *tables, const struct judgement *judgement,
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
    double alpha = NAN;
    for (size_t i = 0; i < shown; i++) alpha = joint_level(alpha, rows[i]);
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
    finish(tables, &table);
}

static void add_benchmarks_tables(table_list *tables, const struct judgement *judgement,
                                  size_t metric, bool all_rows) {
    comparison_list list = comparisons_on(judgement, metric);
    if (list.count == 0) return;
    sort_items(list.items, list.count, sizeof(comparison_ref), by_variant);
    size_t leading = WHOLE_TABLE / index_count(&judgement->result->variants);
    if (leading > MOST_LEADING) leading = MOST_LEADING;
    if (leading < FEWEST_LEADING) leading = FEWEST_LEADING;
    for (size_t first = 0, end = 0; first < list.count; first = end) {
        const char *variant = list.items[first]->variant->variant;
        while (end < list.count && list.items[end]->variant->variant == variant) end++;
        size_t count = end - first;
        bool whole = all_rows || count <= leading + 2 ||
                     (count <= WHOLE_TABLE && list.count <= WHOLE_METRIC);
        add_benchmarks_table(tables, judgement, list.items + first, count, whole ? count : leading);
    }
    vector_free(&list);
}

// With nothing to compare, the figures themselves.
static void add_figures_table(table_list *tables, const struct result *result, size_t metric,
                              bool all_rows) {
    static const char *const figures[] = {"median", "lowest", "highest", "samples"};
    struct table table = {0};
    table_column(&table, "benchmark", COLUMN_TEXT);
    table_column(&table, "variant", COLUMN_TEXT);
    for (size_t i = 0; i < COUNT_OF(figures); i++) table_column(&table, figures[i], COLUMN_FIGURE);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (series->metric_id != metric || series->samples.count == 0) continue;
        if (!table.title) table.title = metric_heading(series);
        if (!all_rows && table_rows(&table) == WHOLE_METRIC) {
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
    finish(tables, &table);
}

table_list result_tables(const struct judgement *judgement, struct extent extent) {
    const struct result *result = judgement->result;
    table_list tables = {0};
    id_list metrics = shown_metrics(judgement, extent.all_metrics);
    bool one_benchmark = index_count(&result->benchmarks) == 1;
    if (!one_benchmark && judgement->overall.count) add_overall_table(&tables, judgement, &metrics);
    vector_each(metric, &metrics) {
        if (one_benchmark && index_count(&result->variants) > 1)
            add_variants_table(&tables, judgement, *metric);
        else if (judgement->comparisons.count == 0)
            add_figures_table(&tables, result, *metric, extent.all_rows);
        else if (extent.all_rows || !add_matrix(&tables, judgement, *metric, extent.width))
            add_benchmarks_tables(&tables, judgement, *metric, extent.all_rows);
    }
    add_curve_tables(&tables, judgement);
    vector_free(&metrics);
    return tables;
}
