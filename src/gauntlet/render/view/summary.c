#include "render/view/summary.h"

#include "base/text.h"
#include "model/metric.h"
#include "render/view/cells.h"

#include <math.h>

struct summary {
    struct table table;
    const struct judgement *judgement;
    const char *metric, *beside; // the second may be NULL
};

// What served the program, where the variant's name does not say; else NULL.
static const char *served_by(const struct result *result, const char *variant) {
    vector_each(proof, &result->proofs) {
        if (text_equal(proof->variant, variant) && proof->served_by &&
            text_ends_with(variant, "system"))
            return proof->served_by;
    }
    return NULL;
}

// "system (glibc 2.36)"
static void add_name(struct summary *summary, const char *variant) {
    const char *allocator = served_by(summary->judgement->result, variant);
    char *label = allocator ? xformat("%s (%s)", variant, allocator) : xstrdup(variant);
    table_text(&summary->table, label);
    free(label);
}

static void add_median(struct table *table, const struct series *series) {
    add_value(table, series ? series_median(series) : NAN, series ? series->unit : "");
}

static void add_verdict(struct table *table, enum verdict verdict) {
    table_cell(table, verdict_name(verdict), NAN, verdict_tone(verdict));
}

static void add_blanks(struct table *table, size_t count) {
    while (count--) table_text(table, "");
}

static void add_variant_row(struct summary *summary, const char *variant) {
    const struct judgement *judgement = summary->judgement;
    struct table *table = &summary->table;
    const char *benchmark = index_key(&judgement->result->benchmarks, 0);
    const char *failed = failure_word(judgement->result, benchmark, variant);
    const struct series *series =
        result_find(judgement->result, benchmark, variant, summary->metric);
    if (!series && !failed) return;
    add_name(summary, variant);
    add_median(table, series);
    const struct comparison *found = judgement_find(judgement, benchmark, variant, summary->metric);
    if (failed)
        add_no_finding(table, failed, TONE_BAD);
    else if (found)
        add_finding(table, found);
    else
        add_no_finding(table, variant == judgement->baseline ? "baseline" : "", TONE_QUIET);
    if (!summary->beside) return;

    add_median(table, result_find(judgement->result, benchmark, variant, summary->beside));
    found = failed ? NULL : judgement_find(judgement, benchmark, variant, summary->beside);
    if (found) {
        table_cell(table, format_estimate(found).text, found->ratio.value, TONE_PLAIN);
        add_verdict(table, found->verdict);
    } else {
        add_blanks(table, 2);
    }
}

static const struct series *any_series(const struct result *result, const char *metric) {
    vector_each(series, &result->series) {
        if ((*series)->metric == metric) return *series;
    }
    return NULL;
}

static char *heading_of(const struct summary *summary, const struct series *series) {
    char *heading = metric_heading(series);
    if (!summary->beside) return heading;
    char *both = xformat("%s, and %s", heading, metric_title(summary->beside));
    free(heading);
    return both;
}

static void fill_one_benchmark(struct summary *summary, const char *heading, double alpha) {
    const struct index *variants = &summary->judgement->result->variants;
    struct table *table = &summary->table;
    table->title = xstrdup(heading);
    table_column(table, "median", COLUMN_FIGURE);
    add_finding_columns(table, alpha);
    if (summary->beside) {
        table_column(table, "memory", COLUMN_FIGURE);
        table_column(table, "ratio", COLUMN_FIGURE);
        table_column(table, "verdict", COLUMN_TEXT);
    }
    add_variant_row(summary, summary->judgement->baseline);
    for (size_t id = 0; id < index_count(variants); id++)
        if (index_key(variants, id) != summary->judgement->baseline)
            add_variant_row(summary, index_key(variants, id));
}

// Beside a second metric there is room for the first two only.
static const enum verdict counted[] = {VERDICT_BETTER, VERDICT_WORSE, VERDICT_SAME,
                                       VERDICT_UNCLEAR};

static size_t counts_shown(const struct summary *summary) {
    return summary->beside ? 2 : COUNT_OF(counted);
}

static void add_overall_row(struct summary *summary, const struct overall *overall) {
    struct table *table = &summary->table;
    table_text(table, overall->variant);
    add_overall_finding(table, overall);
    for (size_t i = 0; i < counts_shown(summary); i++) {
        bool untested = counted[i] == VERDICT_UNCLEAR && isnan(overall->low) &&
                        overall->verdicts[VERDICT_UNCLEAR] == overall->benchmarks;
        double count = untested ? 0 : (double)overall->verdicts[counted[i]];
        table_cell(table, count ? format_exact(count).text : "", count ? count : NAN,
                   verdict_tone(counted[i]));
    }
    if (!summary->beside) return;
    const struct overall *second =
        judgement_overall(summary->judgement, overall->variant, summary->beside);
    if (second) {
        table_cell(table, format_ratio(second->ratio).text, second->ratio, TONE_PLAIN);
        add_verdict(table, second->verdict);
    } else {
        add_blanks(table, 2);
    }
}

static void fill_overall(struct summary *summary, const char *heading, double alpha) {
    const struct judgement *judgement = summary->judgement;
    struct table *table = &summary->table;
    table->title = xformat("Overall %s: geometric means over %s", heading, judgement->baseline);
    add_finding_columns(table, alpha);
    for (size_t i = 0; i < counts_shown(summary); i++)
        table_column(table, verdict_name(counted[i]), COLUMN_FIGURE);
    if (summary->beside) {
        table_column(table, "memory", COLUMN_FIGURE);
        table_column(table, "verdict", COLUMN_TEXT);
    }
    vector_each(overall, &judgement->overall) {
        if (overall->metric == summary->metric) add_overall_row(summary, overall);
    }
}

void add_summary_table(table_list *tables, const struct judgement *judgement, size_t metric,
                       size_t beside) {
    const struct result *result = judgement->result;
    struct summary summary = {.judgement = judgement,
                              .metric = index_key(&result->metrics, metric),
                              .beside =
                                  beside == NOT_FOUND ? NULL : index_key(&result->metrics, beside)};
    const struct series *series = any_series(result, summary.metric);
    if (!series || index_count(&result->variants) < 2) return;
    comparison_list comparisons = comparisons_on(judgement, metric);
    double alpha = joint_level(comparisons.items, comparisons.count);
    vector_free(&comparisons);
    char *heading = heading_of(&summary, series);
    table_column(&summary.table, "variant", COLUMN_TEXT);
    (index_count(&result->benchmarks) == 1 ? fill_one_benchmark : fill_overall)(&summary, heading,
                                                                                alpha);
    free(heading);
    table_list_add(tables, &summary.table);
}
