// A row for each series, with its comparison if it has one; then a row for each failure.
#include "base/units.h"
#include "render/formats/formats.h"
#include "render/text/escape.h"
#include "render/view/view.h"

#include <math.h>

static void put_field(struct buffer *out, const char *text) {
    buffer_putc(out, ',');
    if (text) put_csv(out, text);
}

static void put_number(struct buffer *out, double value) {
    buffer_putc(out, ',');
    if (isfinite(value)) buffer_puts(out, format_exact(value).text);
}

static void put_comparison(struct buffer *out, const struct comparison *comparison) {
    put_field(out, comparison->baseline->variant);
    put_number(out, comparison->ratio.value);
    put_number(out, comparison->ratio.low);
    put_number(out, comparison->ratio.high);
    put_number(out, comparison->difference.value);
    put_number(out, comparison->over_control);
    put_field(out, verdict_name(comparison->verdict));
    char *reason = comparison_reason(comparison);
    put_field(out, reason);
    free(reason);
}

static void put_series(struct buffer *out, const struct judgement *judgement,
                       const struct series *series) {
    put_csv(out, series->benchmark);
    put_field(out, series->variant);
    put_field(out, series->metric);
    put_field(out, series->unit);
    put_field(out, series->better == LOWER_IS_BETTER ? "lower" : "higher");
    struct range range = range_of(series);
    put_number(out, (double)series->samples.count);
    put_number(out, series_median(series));
    put_number(out, range.low);
    put_number(out, range.high);
    const struct comparison *comparison =
        judgement_find(judgement, series->benchmark, series->variant, series->metric);
    if (comparison)
        put_comparison(out, comparison);
    else
        buffer_puts(out, ",,,,,,,,");
    buffer_putc(out, '\n');
}

void render_csv(struct buffer *out, const struct judgement *judgement) {
    buffer_puts(out, "benchmark,variant,metric,unit,better,samples,median,min,max,"
                     "baseline,ratio,low,high,difference,over_control,verdict,reason\n");
    vector_each(series, &judgement->result->series) put_series(out, judgement, *series);
    vector_each(failure, &judgement->result->failures) {
        put_csv(out, failure->benchmark);
        put_field(out, failure->variant);
        buffer_printf(out, ",,,,,,,,,,,,,,failed,%s\n", failure_reason_name(failure->reason));
    }
}
