// The layout of x11perfcomp from x11-apps 7.7, to the byte, trailing spaces included.
#include "base/text.h"
#include "render/formats/formats.h"
#include "render/text/escape.h"

#include <math.h>

enum { MOST_CELLS = 10 * 1000 * 1000 };

// The columns are the baseline and then the other variants in order.
static size_t variant_in(const struct judgement *judgement, size_t column) {
    size_t baseline = index_find(&judgement->result->variants, judgement->baseline);
    return column == 0 ? baseline : column - (column <= baseline);
}

// Operations a second; 0, as in the original, for a test that was not run.
static double rate_at(const struct judgement *judgement, size_t benchmark, size_t column) {
    const struct series *series =
        result_find_ids(judgement->result, benchmark, variant_in(judgement, column),
                        judgement->leading_metric[benchmark]);
    if (!series || series->samples.count == 0) return 0;
    double figure = isnan(series->total) ? series_median(series) : series->total;
    // Where x11perf printed no total, the original takes its last line.
    const struct sample *last = vector_last(&series->samples);
    if (isnan(series->total) && series->one_process && text_equal(series->metric, "rate") &&
        last->source == series->samples.items->source)
        figure = last->value;
    if (series->better == HIGHER_IS_BETTER) return figure;
    return figure > 0 ? 1 / figure : 0;
}

static bool check_rates(const struct judgement *judgement, struct error *error) {
    const struct result *result = judgement->result;
    if (result->series.count == 0) return error_set(error, "there are no results");
    if (index_count(&result->benchmarks) > MOST_CELLS / index_count(&result->variants))
        return error_set(error, "the table would have more than %d cells; choose rows with --only",
                         MOST_CELLS);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (series->metric_id == judgement->leading_metric[series->benchmark_id] &&
            series->better == LOWER_IS_BETTER && !text_equal(series->unit, "s"))
            return error_set(error,
                             "x11perfcomp's layout holds rates, and %s of %s is neither a rate nor "
                             "a time; use --export-markdown or --export-csv",
                             series->metric, series->benchmark);
    }
    return true;
}

static void put_legend(struct buffer *out, const struct judgement *judgement, size_t columns) {
    const struct result *result = judgement->result;
    for (size_t column = 0; column < columns; column++) {
        size_t variant = variant_in(judgement, column);
        const char *file = facts_get(&result->details.items[variant], DETAIL_FILE);
        buffer_printf(out, "%zu: ", column + 1);
        put_printable(out, file ? file : index_key(&result->variants, variant));
        buffer_putc(out, '\n');
    }
    buffer_putc(out, '\n');
}

static void put_header(struct buffer *out, size_t columns, enum x11perfcomp_form form) {
    if (form == X11PERFCOMP_RATES) {
        for (size_t i = 1; i <= columns; i++) buffer_printf(out, "     %zu    ", i);
        buffer_puts(out, "Operation\n");
        buffer_repeat(out, "--------  ", columns);
        buffer_puts(out, "---------\n");
        return;
    }
    bool both = form == X11PERFCOMP_BOTH;
    buffer_puts(out, "       1   ");
    for (size_t i = 2; i <= columns; i++)
        buffer_printf(out, "%*zu%*s", both ? 15 : 9, i, both ? 13 : 3, "");
    buffer_puts(out, "    Operation\n------------");
    if (both) {
        buffer_repeat(out, "   -------------------------", columns);
    } else {
        buffer_repeat(out, "  ----------", columns - 1);
        buffer_puts(out, "   ---------");
    }
    buffer_putc(out, '\n');
}

// The ratio forms split a label into words, and follow each with one space.
static void put_label(struct buffer *out, const char *name, bool by_words) {
    char *label = text_printable(name);
    // The original turns underscores into spaces on its way through tsort.
    for (char *at = label; (at = strchr(at, '_'));) *at = ' ';
    if (!by_words) buffer_puts(out, label);
    for (char *rest = label, *word; by_words && (word = strsep(&rest, " "));)
        if (*word) buffer_printf(out, "%s ", word);
    free(label);
}

static void put_row(struct buffer *out, const struct judgement *judgement, size_t benchmark,
                    size_t columns, enum x11perfcomp_form form) {
    double base = rate_at(judgement, benchmark, 0);
    for (size_t column = 0; column < columns; column++) {
        double rate = rate_at(judgement, benchmark, column);
        if (form == X11PERFCOMP_RATES)
            buffer_printf(out, "%8.1f  ", rate);
        else if (column == 0)
            buffer_printf(out, "%12.1f", rate);
        else if (form == X11PERFCOMP_BOTH && base == 0)
            buffer_printf(out, "   %12.1f         ", rate);
        else if (form == X11PERFCOMP_BOTH)
            buffer_printf(out, "   %12.1f (%10.3f)", rate, rate / base);
        else if (base == 0)
            buffer_puts(out, "   lots ");
        else
            buffer_printf(out, "  %10.3f", rate / base);
    }
    if (form != X11PERFCOMP_RATES) buffer_puts(out, "   ");
    put_label(out, index_key(&judgement->result->benchmarks, benchmark), form != X11PERFCOMP_RATES);
    buffer_putc(out, '\n');
}

// "After" is a benchmark that follows this one directly in some variant's file.
struct node {
    VECTOR(size_t) after;
    size_t waiting_for;
    bool placed;
};

static struct node *link_neighbours(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    struct node *nodes = xcalloc(index_count(&result->benchmarks), sizeof *nodes);
    size_t *previous = xcalloc(index_count(&result->variants), sizeof *previous); // plus one
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (series->metric_id != judgement->leading_metric[series->benchmark_id]) continue;
        if (previous[series->variant_id]) {
            vector_push(&nodes[previous[series->variant_id] - 1].after, series->benchmark_id);
            nodes[series->benchmark_id].waiting_for++;
        }
        previous[series->variant_id] = series->benchmark_id + 1;
    }
    free(previous);
    return nodes;
}

static int by_name(const void *a, const void *b, void *names) {
    return strcmp(index_key(names, *(const size_t *)a), index_key(names, *(const size_t *)b));
}

// Files may hold different tests. The original merges their orders with GNU tsort, which starts
// from the tests that follow none, by name, and takes each one's followers latest first.
static size_t *order_rows(const struct judgement *judgement) {
    const struct index *names = &judgement->result->benchmarks;
    size_t count = index_count(names), placed = 0, *order = xcalloc(count, sizeof *order);
    struct node *nodes = link_neighbours(judgement);
    for (size_t i = 0; i < count; i++)
        if ((nodes[i].placed = nodes[i].waiting_for == 0)) order[placed++] = i;
    qsort_r(order, placed, sizeof *order, by_name, (void *)names);
    for (size_t done = 0, unplaced = 0; done < count; done++) {
        // Files that disagree on the order leave a loop; the first test mentioned breaks it.
        if (done == placed) {
            while (nodes[unplaced].placed) unplaced++;
            nodes[order[placed++] = unplaced].placed = true;
        }
        struct node *node = &nodes[order[done]];
        for (size_t i = node->after.count; i-- > 0;) {
            struct node *next = &nodes[node->after.items[i]];
            if (--next->waiting_for > 0 || next->placed) continue;
            next->placed = true;
            order[placed++] = node->after.items[i];
        }
    }
    for (size_t i = 0; i < count; i++) free(nodes[i].after.items);
    free(nodes);
    return order;
}

bool render_x11perfcomp(struct buffer *out, const struct judgement *judgement,
                        enum x11perfcomp_form form, struct error *error) {
    if (!check_rates(judgement, error)) return false;
    size_t columns = index_count(&judgement->result->variants), *order = order_rows(judgement);
    put_legend(out, judgement, columns);
    put_header(out, columns, form);
    for (size_t i = 0; i < index_count(&judgement->result->benchmarks); i++)
        put_row(out, judgement, order[i], columns, form);
    free(order);
    return true;
}
