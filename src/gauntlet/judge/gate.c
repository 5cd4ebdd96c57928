// --fail-above: whether the corrected intervals show, or rule out, a regression beyond a limit.
#include "base/text.h"
#include "base/units.h"
#include "judge/parts.h"
#include "model/metric.h"
#include "stats/plan.h"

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

static void explain_doubt(struct buffer *text, const struct finding *finding) {
    const struct comparison *worst = finding->worst;
    if (!isnan(worst->corrected.low)) {
        buffer_printf(text, "may be up to %s worse; more runs would tell",
                      format_percent(regression_of(worst).high).text);
        return;
    }
    double alpha = worst->alpha / (double)finding->covered;
    buffer_printf(text, "has too few samples; it needs %zu %s",
                  worst->paired ? plan_least_pairs(alpha) : plan_least_per_side(alpha),
                  comparison_counted(worst));
}

static char *describe(const struct finding *finding, const struct gate_check *check) {
    const char *title = metric_title(check->metric);
    struct figure limit = format_limit(check->limit);
    if (check->outcome == GATE_FAILED_RUN) return xstrdup("A run failed, so the gate cannot pass.");
    if (!finding->worst) return xformat("There is nothing to compare on %s.", title);
    if (check->outcome == GATE_PASSED)
        return xformat("A regression in %s beyond %s is ruled out.", title, limit.text);

    struct buffer text = {0};
    bool shown = check->outcome == GATE_REGRESSION;
    buffer_printf(&text, "A regression in %s beyond %s is %s: %s on %s ", title, limit.text,
                  shown ? "shown" : "neither shown nor ruled out", finding->worst->variant->variant,
                  finding->worst->variant->benchmark);
    double least = regression_of(finding->worst).low;
    if (!shown)
        explain_doubt(&text, finding);
    else if (isfinite(least))
        buffer_printf(&text, "is at least %s worse", format_percent(least).text);
    else
        buffer_puts(&text, "is worse without measure, as one side is zero");
    if (finding->alike > 1) buffer_printf(&text, " (and %zu more like it)", finding->alike - 1);
    buffer_putc(&text, '.');
    return buffer_take(&text);
}

void check_gates(struct judgement *judgement) {
    vector_each(gate, &judgement->result->criteria.gates) {
        struct finding finding = survey(judgement, gate);
        const char *metric = gate->metric ? gate->metric : judgement->main_metric;
        struct gate_check check = {metric ? metric : "wall", gate->limit, finding.outcome, NULL};
        if (!finding.worst) check.outcome = GATE_UNDECIDED;
        if (judgement->result->failures.count) check.outcome = GATE_FAILED_RUN;
        check.text = describe(&finding, &check);
        vector_push(&judgement->gates, check);
    }
}

const char *gate_outcome_name(enum gate_outcome outcome) {
    static const char *const names[] = {"passed", "undecided", "regression", "failed-run"};
    return names[outcome];
}
