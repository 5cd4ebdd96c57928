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

void add_finding(struct table *table, const struct comparison *comparison) {
    bool has_ratio = !isnan(comparison->ratio.value);
    const struct estimate *shown = has_ratio ? &comparison->ratio : &comparison->difference;
    const char *unit = has_ratio ? "" : comparison->variant->unit;
    struct figure low = has_ratio ? format_ratio(shown->low) : format_signed(shown->low, unit);
    struct figure high = has_ratio ? format_ratio(shown->high) : format_signed(shown->high, unit);
    char *interval = isnan(shown->low) ? xstrdup("") : xformat("%s to %s", low.text, high.text);
    enum tone tone = verdict_tone(comparison->verdict);
    table_cell(table, format_estimate(comparison).text, comparison->ratio.value, TONE_PLAIN);
    table_cell(table, interval, comparison->ratio.low, TONE_QUIET);
    table_cell(table,
               comparison->is_control && comparison->leads
                   ? "control"
                   : format_ratio(comparison->over_control).text,
               comparison->over_control, TONE_PLAIN);
    table_cell(table, "", log(comparison->ratio.value), tone);
    table_cell(table, verdict_name(comparison->verdict), NAN, tone);
    free(interval);
}

void add_overall_finding(struct table *table, const struct overall *overall) {
    add_finding(table, &(struct comparison){.ratio = {overall->ratio, overall->low, overall->high},
                                            .over_control = overall->over_control,
                                            .verdict = overall->verdict});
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
