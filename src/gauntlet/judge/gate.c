// --fail-above: whether the corrected intervals show, or rule out, a regression beyond a limit.
#include "base/text.h"
#include "base/units.h"
#include "judge/parts.h"
#include "model/metric.h"
#include "stats/looks.h"

#include <math.h>

bool gate_covers(const struct gate *gate, const struct comparison *comparison) {
    return gate->metric ? text_equal(gate->metric, comparison->variant->metric) : comparison->leads;
}

// How much worse the variant is, as a share: 0.05 for 5%. A rate regresses by baseline over
// variant.
static double regression_at(const struct comparison *comparison, double value) {
    bool rate = comparison->variant->better == HIGHER_IS_BETTER;
    if (!isnan(comparison->ratio.value)) return (rate ? 1 / value : value) - 1;
    if (value == 0) return 0;
    double baseline = fabs(comparison->baseline_median);
    return rate ? -value / fmax(baseline + value, 0) : value / baseline;
}

static struct estimate regression_of(const struct comparison *comparison) {
    double a = regression_at(comparison, comparison->corrected.low);
    double b = regression_at(comparison, comparison->corrected.high);
    return (struct estimate){regression_at(comparison, comparison->corrected.value), fmin(a, b),
                             fmax(a, b)};
}

enum gate_outcome gate_outcome(const struct gate *gate, const struct comparison *comparison) {
    if (isnan(comparison->corrected.low)) return GATE_UNDECIDED;
    struct estimate regression = regression_of(comparison);
    double limit = gate->limit + 1e-12; // what logarithms cost
    if (regression.low > limit) return GATE_REGRESSION;
    return regression.high <= limit ? GATE_PASSED : GATE_UNDECIDED;
}

struct finding {
    const struct comparison *worst; // the largest regression among those with the worst outcome
    enum gate_outcome outcome;
    size_t alike, covered;
};

static struct finding survey(const struct judgement *judgement, const struct gate *gate) {
    struct finding finding = {0};
    vector_each(comparison, &judgement->comparisons) {
        if (!gate_covers(gate, comparison)) continue;
        finding.covered++;
        enum gate_outcome outcome = gate_outcome(gate, comparison);
        if (finding.worst && outcome < finding.outcome) continue;
        if (!finding.worst || outcome > finding.outcome)
            finding = (struct finding){comparison, outcome, 0, finding.covered};
        finding.alike++;
        if (regression_of(comparison).value > regression_of(finding.worst).value)
            finding.worst = comparison;
    }
    return finding;
}

static bool gate_asks_about(const struct judgement *judgement, const struct gate *gate,
                            const struct series *series) {
    if (series->samples.count == 0) return false;
    return gate->metric ? text_equal(gate->metric, series->metric)
                        : series->metric_id == judgement->leading_metric[series->benchmark_id];
}

// The first variant that has no samples like these of the baseline, or NULL.
static const char *variant_lacking(const struct result *result, const struct series *like) {
    for (size_t id = 0; id < index_count(&result->variants); id++)
        if (!has_samples(result, like, id)) return index_key(&result->variants, id);
    return NULL;
}

// What the gate was given and could not compare.
struct gaps {
    const struct series *lost; // the first that the baseline has and a variant lacks
    const char *lost_from;
    size_t lost_count;
    const struct series *added; // the first that the baseline lacks
    size_t added_count;
};

static struct gaps find_gaps(const struct judgement *judgement, const struct gate *gate) {
    const struct result *result = judgement->result;
    struct gaps gaps = {0};
    if (!judgement->baseline) return gaps;
    size_t baseline = index_find(&result->variants, judgement->baseline);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (!gate_asks_about(judgement, gate, series)) continue;
        const char *lacking =
            series->variant_id == baseline ? variant_lacking(result, series) : NULL;
        if (lacking && gaps.lost_count++ == 0) {
            gaps.lost = series;
            gaps.lost_from = lacking;
        }
        if (!has_samples(result, series, baseline) && gaps.added_count++ == 0) gaps.added = series;
    }
    return gaps;
}

static void put_gap(struct buffer *text, const char *variant, const struct series *series,
                    size_t count) {
    buffer_printf(text, "%s lacks %s", variant, series->benchmark);
    if (count > 1) buffer_printf(text, " (and %zu more like it)", count - 1);
}

static void explain_doubt(struct buffer *text, const struct finding *finding) {
    const struct comparison *worst = finding->worst;
    if (!isnan(worst->corrected.low)) {
        buffer_printf(text, "may be up to %s worse; more runs would tell",
                      format_percent(regression_of(worst).high).text);
        return;
    }
    double alpha = worst->alpha / (double)finding->covered;
    buffer_printf(text, "has too few samples; it needs %zu %s",
                  worst->paired ? least_pairs(alpha) : least_per_side(alpha),
                  comparison_counted(worst));
}

static void put_worst(struct buffer *text, const struct finding *finding) {
    const struct series *series = finding->worst->variant;
    buffer_printf(text, ": %s on %s ", series->variant, series->benchmark);
    double least = regression_of(finding->worst).low;
    if (finding->outcome != GATE_REGRESSION)
        explain_doubt(text, finding);
    else if (isfinite(least))
        buffer_printf(text, "is at least %s worse", format_percent(least).text);
    else
        buffer_puts(text, "is worse without measure, as one side is zero");
    if (finding->alike > 1) buffer_printf(text, " (and %zu more like it)", finding->alike - 1);
}

static char *describe(const struct judgement *judgement, const struct finding *finding,
                      const struct gaps *gaps, const struct gate_check *check) {
    const char *title = metric_title(check->metric);
    struct figure limit = format_limit(check->limit);
    if (check->outcome == GATE_FAILED_RUN) return xstrdup("A run failed, so the gate cannot pass.");
    if (!finding->worst) return xformat("There is nothing to compare on %s.", title);

    static const char *const states[] = {[GATE_PASSED] = "ruled out",
                                         [GATE_UNDECIDED] = "neither shown nor ruled out",
                                         [GATE_REGRESSION] = "shown"};
    struct buffer text = {0};
    buffer_printf(&text, "A regression in %s beyond %s is %s", title, limit.text,
                  states[check->outcome]);
    if (check->outcome == GATE_UNDECIDED && gaps->lost) {
        buffer_puts(&text, ": ");
        put_gap(&text, gaps->lost_from, gaps->lost, gaps->lost_count);
        buffer_puts(&text, "; measure it, or leave it out with --only");
    } else if (check->outcome != GATE_PASSED) {
        put_worst(&text, finding);
    } else if (gaps->added) {
        buffer_puts(&text, " wherever there is a baseline; ");
        put_gap(&text, judgement->baseline, gaps->added, gaps->added_count);
    }
    buffer_putc(&text, '.');
    return buffer_take(&text);
}

void check_gates(struct judgement *judgement) {
    vector_each(gate, &judgement->result->criteria.gates) {
        struct finding finding = survey(judgement, gate);
        const char *metric = gate->metric ? gate->metric : judgement->main_metric;
        struct gate_check check = {metric ? metric : "wall", gate->limit, finding.outcome, NULL};
        struct gaps gaps = find_gaps(judgement, gate);
        // A benchmark that has gone may have gone because it broke. A new one has nothing to lose.
        if (!finding.worst || (gaps.lost && check.outcome == GATE_PASSED))
            check.outcome = GATE_UNDECIDED;
        if (judgement->result->failures.count) check.outcome = GATE_FAILED_RUN;
        check.text = describe(judgement, &finding, &gaps, &check);
        vector_push(&judgement->gates, check);
    }
}

const char *gate_outcome_name(enum gate_outcome outcome) {
    static const char *const names[] = {"passed", "undecided", "regression", "failed-run"};
    return names[outcome];
}
