#include "render/view/matrix.h"

#include "base/text.h"
#include "render/view/cells.h"

#include <math.h>

enum {
    FEWEST_COLUMNS = 2, // with one, there is room for its interval
    GAP = 2,
    RATIO_WIDTH = 7,     // "0.842 +"
    MEDIAN_WIDTH = 9,    // "123.4 MiB"
    ROOM_FOR_NAMES = 16, // longer ones get what is left, or a line of their own
};

struct matrix {
    const struct judgement *judgement;
    const struct series *like; // any of the metric
    id_list benchmarks, variants;
    size_t rows_left_out;
};

// Variants and benchmarks that were compared on the metric, or that failed.
static void find_ids(struct matrix *matrix, const comparison_list *comparisons) {
    const struct result *result = matrix->judgement->result;
    bool *rows = xcalloc(index_count(&result->benchmarks), sizeof *rows);
    bool *columns = xcalloc(index_count(&result->variants), sizeof *columns);
    vector_each(each, comparisons)
        rows[(*each)->variant->benchmark_id] = columns[(*each)->variant->variant_id] = true;
    vector_each(failure, &result->failures) {
        if (matrix->like->metric != matrix->judgement->main_metric) break;
        rows[index_find(&result->benchmarks, failure->benchmark)] = true;
        if (failure->variant != matrix->judgement->baseline)
            columns[index_find(&result->variants, failure->variant)] = true;
    }
    for (size_t id = 0; id < index_count(&result->benchmarks); id++)
        if (rows[id]) vector_push(&matrix->benchmarks, id);
    for (size_t id = 0; id < index_count(&result->variants); id++)
        if (columns[id]) vector_push(&matrix->variants, id);
    free(columns);
    free(rows);
}

static void keep_largest_changes(struct matrix *matrix, const comparison_list *comparisons,
                                 size_t rows) {
    sort_by_interest(comparisons->items, comparisons->count);
    size_t all = matrix->benchmarks.count;
    matrix->benchmarks.count = 0;
    vector_each(each, comparisons) {
        size_t id = (*each)->variant->benchmark_id;
        bool listed = false;
        vector_each(row, &matrix->benchmarks) listed = listed || *row == id;
        if (!listed) vector_push(&matrix->benchmarks, id);
        if (matrix->benchmarks.count == rows) break;
    }
    matrix->rows_left_out = all - matrix->benchmarks.count;
}

static void add_cell(struct table *table, const struct matrix *matrix, const char *benchmark,
                     const char *variant) {
    const struct judgement *judgement = matrix->judgement;
    const char *metric = matrix->like->metric;
    const char *failed = failure_word(judgement->result, benchmark, variant);
    const struct series *series = result_find(judgement->result, benchmark, variant, metric);
    const struct comparison *comparison = judgement_find(judgement, benchmark, variant, metric);
    if (failed) {
        table_cell(table, failed, NAN, TONE_BAD);
    } else if (comparison) {
        char *text =
            xformat("%s %c", format_estimate(comparison).text, verdict_mark(comparison->verdict));
        table_cell(table, text, comparison->ratio.value, verdict_tone(comparison->verdict));
        free(text);
    } else if (series && variant == judgement->baseline) {
        add_value(table, series_median(series), series->unit);
    } else {
        table_text(table, "");
    }
}

static struct table table_of(const struct matrix *matrix, size_t first, size_t end) {
    const struct result *result = matrix->judgement->result;
    const char *baseline = matrix->judgement->baseline;
    char *heading = metric_heading(matrix->like);
    struct table table = {.title = xformat("Ratios to %s: %s%s", baseline, heading,
                                           matrix->rows_left_out ? ", largest changes" : ""),
                          .rows_left_out = matrix->rows_left_out};
    free(heading);
    table_column(&table, "benchmark", COLUMN_TEXT);
    table_column(&table, strlen(baseline) <= MEDIAN_WIDTH ? baseline : "baseline", COLUMN_FIGURE);
    for (size_t i = first; i < end; i++)
        table_column(&table, index_key(&result->variants, matrix->variants.items[i]),
                     COLUMN_FIGURE);
    vector_each(id, &matrix->benchmarks) {
        const char *benchmark = index_key(&result->benchmarks, *id);
        table_text(&table, benchmark);
        add_cell(&table, matrix, benchmark, baseline);
        for (size_t i = first; i < end; i++)
            add_cell(&table, matrix, benchmark,
                     index_key(&result->variants, matrix->variants.items[i]));
    }
    return table;
}

// The end of the columns from `first` that fit. There is always one.
static size_t columns_fitting(const struct matrix *matrix, size_t first, size_t width) {
    size_t used = GAP + ROOM_FOR_NAMES + GAP + MEDIAN_WIDTH, end = first;
    for (; end < matrix->variants.count; end++) {
        const struct index *names = &matrix->judgement->result->variants;
        size_t title = text_width(index_key(names, matrix->variants.items[end]));
        used += GAP + (title > RATIO_WIDTH ? title : RATIO_WIDTH);
        if (used > width && end > first) break;
    }
    return end;
}

bool add_matrix(table_list *tables, const struct judgement *judgement, size_t metric,
                struct extent extent) {
    size_t width = extent.width;
    // A moved control makes each row's ratio to it the figure to read, and a cell has no room.
    if ((judgement->control_moved && !extent.cramped) ||
        index_count(&judgement->result->variants) <= FEWEST_COLUMNS)
        return false;
    comparison_list comparisons = comparisons_on(judgement, metric);
    if (comparisons.count == 0) return false;
    struct matrix matrix = {.judgement = judgement, .like = comparisons.items[0]->variant};
    find_ids(&matrix, &comparisons);
    bool suits = matrix.variants.count >= FEWEST_COLUMNS && columns_fitting(&matrix, 0, width) > 1;
    if (suits && matrix.benchmarks.count > extent.rows)
        keep_largest_changes(&matrix, &comparisons, extent.rows);
    for (size_t first = 0, end; suits && first < matrix.variants.count; first = end) {
        end = columns_fitting(&matrix, first, width);
        vector_push(tables, table_of(&matrix, first, end));
    }
    if (suits)
        vector_last(tables)->legend =
            "+ better, - worse, = same, ? unclear; --all shows the intervals";
    vector_free(&matrix.benchmarks);
    vector_free(&matrix.variants);
    vector_free(&comparisons);
    return suits;
}
