#include "render/view/cells.h"

#include "base/text.h"
#include "model/metric.h"

#include <math.h>
#include <stdio.h>

void add_value(struct table *table, double value, const char *unit) {
    table_cell(table, isnan(value) ? "" : format_value(value, unit).text, value, TONE_PLAIN);
}

static struct figure format_signed(double value, const char *unit) {
    struct figure figure;
    snprintf(figure.text, sizeof figure.text, "%s%.60s", value > 0 ? "+" : "",
             format_value(value, unit).text);
    return figure;
}

double joint_level(const comparison_ref *comparisons, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (comparisons[i]->alpha != comparisons[0]->alpha) return 0;
    return count ? comparisons[0]->alpha : 0;
}

void add_finding_columns(struct table *table, double alpha) {
    char *interval =
        alpha > 0 ? xformat("%.4g%% interval", 100 * (1 - alpha)) : xstrdup("interval");
    table_column(table, "ratio", COLUMN_FIGURE);
    table_column(table, interval, COLUMN_FIGURE);
    table_column(table, "/control", COLUMN_FIGURE);
    table_column(table, "", COLUMN_BAR);
    table_column(table, "verdict", COLUMN_TEXT);
    free(interval);
}

char verdict_mark(enum verdict verdict) {
    static const char marks[] = {[VERDICT_UNCLEAR] = '?',
                                 [VERDICT_SAME] = '=',
                                 [VERDICT_BETTER] = '+',
                                 [VERDICT_WORSE] = '-'};
    return marks[verdict];
}

struct figure format_estimate(const struct comparison *comparison) {
    return isnan(comparison->ratio.value)
               ? format_signed(comparison->difference.value, comparison->variant->unit)
               : format_ratio(comparison->ratio.value);
}

static void add_interval(struct table *table, struct figure low, struct figure high,
                         struct estimate estimate, double key) {
    char *text = isnan(estimate.low) ? xstrdup("") : xformat("%s to %s", low.text, high.text);
    table_cell(table, text, key, TONE_QUIET);
    free(text);
}

static void add_ratio(struct table *table, struct estimate ratio) {
    table_cell(table, format_ratio(ratio.value).text, ratio.value, TONE_PLAIN);
    add_interval(table, format_ratio(ratio.low), format_ratio(ratio.high), ratio, ratio.low);
}

static void add_bar_and_verdict(struct table *table, double ratio, enum verdict verdict) {
    table_cell(table, "", log(ratio), verdict_tone(verdict));
    table_cell(table, verdict_name(verdict), NAN, verdict_tone(verdict));
}

void add_finding(struct table *table, const struct comparison *comparison) {
    if (isnan(comparison->ratio.value)) {
        struct estimate difference = comparison->difference;
        const char *unit = comparison->variant->unit;
        table_cell(table, format_estimate(comparison).text, NAN, TONE_PLAIN);
        add_interval(table, format_signed(difference.low, unit),
                     format_signed(difference.high, unit), difference, NAN);
    } else {
        add_ratio(table, comparison->ratio);
    }
    table_cell(table,
               comparison->is_control && comparison->leads
                   ? "control"
                   : format_ratio(comparison->over_control).text,
               comparison->over_control, TONE_PLAIN);
    add_bar_and_verdict(table, comparison->ratio.value, comparison->verdict);
}

void add_overall_finding(struct table *table, const struct overall *overall) {
    add_ratio(table, (struct estimate){overall->ratio, overall->low, overall->high});
    table_cell(table, format_ratio(overall->over_control).text, overall->over_control, TONE_PLAIN);
    add_bar_and_verdict(table, overall->ratio, overall->verdict);
}

void add_no_finding(struct table *table, const char *remark, enum tone tone) {
    for (int i = 0; i < 4; i++) table_text(table, "");
    table_cell(table, remark, NAN, tone);
}

char *metric_heading(const struct series *series) {
    return xformat("%s%s", metric_title(series->metric),
                   series->better == HIGHER_IS_BETTER ? " (higher is better)" : "");
}

const char *failure_word(const struct result *result, const char *benchmark, const char *variant) {
    vector_each(failure, &result->failures) {
        if (failure->variant != variant || failure->benchmark != benchmark) continue;
        return failure->reason == FAILURE_OOM          ? "out of memory"
               : failure->reason == FAILURE_UNVERIFIED ? "refused"
                                                       : "failed";
    }
    return NULL;
}
