// --fail-above: whether the corrected intervals show, or rule out, a regression beyond a limit. It
// must be ruled out both in the typical run and in the mean.
#include "base/text.h"
#include "base/units.h"
#include "judge/parts.h"
#include "model/metric.h"
#include "stats/looks.h"

#include <math.h>

bool gate_covers(const struct gate *gate, const struct comparison *comparison) {
    // A control that serves as the yardstick cannot be measured by itself.
    if (comparison->is_control && comparison->drift_source == DRIFT_BY_CONTROLS) return false;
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

// What one of a comparison's intervals says to a gate.
struct evidence {
    enum gate_outcome outcome;
    struct estimate interval;   // a ratio, or a difference where zeros leave none
    struct estimate regression; // the same, as a share; infinite from a baseline of zero
    bool of_mean;
    bool needs_direction;
};

// Whether the outcome would be another if higher were better, in a file that does not say. A bare
// "value" or "mean" is a cost by convention: that is enough to fail its rise, not to pass its fall.
static bool rests_on_direction(const struct comparison *comparison, enum gate_outcome outcome,
                               double least_regression, double limit) {
    const struct series *a = comparison->baseline, *b = comparison->variant;
    bool unknown = a->direction_unknown || b->direction_unknown;
    if (outcome == GATE_REGRESSION) return unknown;
    return outcome == GATE_PASSED && (unknown || a->direction_assumed || b->direction_assumed) &&
           (1 + least_regression) * (1 + limit) < 1;
}

static struct evidence weigh(const struct gate *gate, const struct comparison *comparison,
                             struct estimate interval) {
    double a = regression_at(comparison, interval.low),
           b = regression_at(comparison, interval.high);
    struct estimate regression = {regression_at(comparison, interval.value), fmin(a, b),
                                  fmax(a, b)};
    double limit = gate->limit + 1e-12; // what logarithms cost
    enum gate_outcome outcome = isnan(a) || isnan(b)       ? GATE_UNDECIDED
                                : regression.low > limit   ? GATE_REGRESSION
                                : regression.high <= limit ? GATE_PASSED
                                                           : GATE_UNDECIDED;
    bool needs_direction = rests_on_direction(comparison, outcome, regression.low, limit);
    return (struct evidence){needs_direction ? GATE_UNDECIDED : outcome, interval, regression,
                             .needs_direction = needs_direction};
}

// The graver of the typical run's and the mean's.
static struct evidence evidence_of(const struct gate *gate, const struct comparison *comparison) {
    struct evidence typical =
        weigh(gate, comparison, without_drift(comparison, comparison->corrected));
    struct evidence mean =
        weigh(gate, comparison, without_drift(comparison, comparison->corrected_mean));
    mean.of_mean = true;
    return mean.outcome > typical.outcome ? mean : typical;
}

// A fault that strikes one run in five shows in 14 rounds 19 times in 20. If it showed once, and
// was taken for a stall, it is as sure to have shown again by round 22.
static bool is_settled(const struct gate *gate, const struct comparison *comparison) {
    enum gate_outcome outcome = evidence_of(gate, comparison).outcome;
    if (outcome != GATE_PASSED) return outcome == GATE_REGRESSION;
    return comparison->variant_count >= (comparison->forgave_stall ? 22 : 14);
}

bool gates_are_settled(const struct judgement *gated, size_t rounds) {
    vector_each(comparison, &gated->comparisons) {
        if (comparison->variant_count < rounds) continue; // It has dropped out.
        vector_each(gate, &gated->result->criteria.gates) {
            if (gate_covers(gate, comparison) && !is_settled(gate, comparison)) return false;
        }
    }
    return true;
}

struct gate_survey {
    const struct comparison *worst; // the largest regression among those with the worst outcome
    struct evidence evidence;       // of that one
    size_t alike, covered;
    bool by_allocator; // each variant is held against its counterpart
};

static struct gate_survey survey(const struct judgement *judgement, const struct gate *gate) {
    struct gate_survey found = {0};
    vector_each(comparison, &judgement->comparisons) {
        if (!gate_covers(gate, comparison)) continue;
        found.covered++;
        struct evidence evidence = evidence_of(gate, comparison);
        if (found.worst && evidence.outcome < found.evidence.outcome) continue;
        bool graver = !found.worst || evidence.outcome > found.evidence.outcome;
        found.alike = graver ? 1 : found.alike + 1;
        if (!graver && !(evidence.regression.value > found.evidence.regression.value)) continue;
        found.worst = comparison;
        found.evidence = evidence;
    }
    return found;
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

// One end of the interval: "12%", or "3 allocs/op" where a zero leaves no share.
static struct figure format_regression(const struct gate_survey *found, bool least) {
    const struct evidence *evidence = &found->evidence;
    const struct series *series = found->worst->variant;
    double share = least ? evidence->regression.low : evidence->regression.high;
    if (isfinite(share)) return format_percent(share);
    bool low_end = least == (series->better == LOWER_IS_BETTER);
    return format_value(fabs(low_end ? evidence->interval.low : evidence->interval.high),
                        series->unit);
}

static const char *measure_phrase(const struct gate_survey *found) {
    if (found->worst->drift_source == DRIFT_BY_CONTROLS)
        return found->evidence.of_mean ? " on average, against the control"
                                       : " against the control";
    return found->evidence.of_mean ? " on average" : "";
}

// Whether the samples alone would have decided.
static bool drift_is_to_blame(const struct gate *gate, const struct comparison *comparison) {
    struct comparison steady = *comparison;
    steady.drift_source = DRIFT_UNKNOWN;
    return comparison->drift_source == DRIFT_BY_RECORD &&
           evidence_of(gate, &steady).outcome != GATE_UNDECIDED;
}

static void explain_doubt(struct buffer *text, const struct gate *gate,
                          const struct gate_survey *found) {
    const struct comparison *worst = found->worst;
    if (found->evidence.needs_direction) {
        buffer_puts(text,
                    "may have changed, and its file does not say which way is better; give the "
                    "figure a unit, such as (ms) or (ops/s), or in a CSV add a column \"better\" "
                    "of \"lower\" or \"higher\"");
    } else if (drift_is_to_blame(gate, worst)) {
        buffer_printf(text,
                      "was measured on a machine whose speed or load may have changed by up to %s, "
                      "which could explain the outcome; race both sides in one command",
                      format_percent(fmax(worst->drift.high, 1 / worst->drift.low) - 1).text);
    } else if (!isnan(found->evidence.interval.low)) {
        buffer_printf(text, "may be up to %s worse%s; more runs would tell",
                      format_regression(found, false).text, measure_phrase(found));
    } else if (worst->doubt == DOUBT_SUMMARY_ONLY) {
        buffer_puts(text, "has only summaries; it needs the runs themselves");
    } else {
        double alpha = worst->alpha / (double)found->covered;
        buffer_printf(text, "has too few samples%s; it needs %zu %s",
                      isnan(worst->corrected.low) ? "" : " of its control",
                      worst->paired ? least_pairs(alpha) : least_per_side(alpha),
                      comparison_counted(worst));
    }
}

static void put_worst(struct buffer *text, const struct gate *gate,
                      const struct gate_survey *found) {
    const struct series *series = found->worst->variant;
    buffer_printf(text, ": %s", series->variant);
    if (found->by_allocator) buffer_printf(text, ", against %s,", found->worst->baseline->variant);
    buffer_printf(text, " on %s ", series->benchmark);
    if (found->evidence.outcome == GATE_REGRESSION)
        buffer_printf(text, "is at least %s worse%s", format_regression(found, true).text,
                      measure_phrase(found));
    else
        explain_doubt(text, gate, found);
    if (found->alike > 1) buffer_printf(text, " (and %zu more like it)", found->alike - 1);
}

// The first series that the gate asks about whose variant printed something else, or NULL.
static const struct series *wrong_output(const struct judgement *judgement,
                                         const struct gate *gate) {
    vector_each(series, &judgement->result->series) {
        if (output_is_suspect(judgement->result, *series) &&
            gate_asks_about(judgement, gate, *series))
            return *series;
    }
    return NULL;
}

static char *describe(const struct judgement *judgement, const struct gate *gate,
                      const struct gate_survey *found, const struct gaps *gaps,
                      const struct gate_check *check) {
    const char *title = metric_title(check->metric);
    struct figure limit = format_limit(check->limit);
    if (check->outcome == GATE_FAILED_RUN) return xstrdup("A run failed, so the gate cannot pass.");
    if (!found->worst) return xformat("There is nothing to compare on %s.", title);

    static const char *const states[] = {[GATE_PASSED] = "ruled out",
                                         [GATE_UNDECIDED] = "neither shown nor ruled out",
                                         [GATE_REGRESSION] = "shown"};
    struct buffer text = {0};
    buffer_printf(&text, "A regression in %s beyond %s is %s", title, limit.text,
                  states[check->outcome]);
    if (check->outcome == GATE_PASSED && found->by_allocator)
        buffer_puts(&text, " under each allocator");
    const struct series *suspect = wrong_output(judgement, gate);
    if (check->outcome == GATE_UNDECIDED && suspect) {
        buffer_printf(&text,
                      ": the output of %s on %s differs, so it may not do the same work; if it "
                      "may differ, add --ignore-lines or --output free",
                      suspect->variant, suspect->benchmark);
    } else if (check->outcome == GATE_UNDECIDED && gaps->lost) {
        buffer_puts(&text, ": ");
        put_gap(&text, gaps->lost_from, gaps->lost, gaps->lost_count);
        buffer_puts(&text, "; measure it, or leave it out with --only");
    } else if (check->outcome != GATE_PASSED) {
        put_worst(&text, gate, found);
    } else if (gaps->added) {
        buffer_puts(&text, " wherever there is a baseline; ");
        put_gap(&text, judgement->baseline, gaps->added, gaps->added_count);
    }
    if (check->outcome == GATE_PASSED && found->worst->drift_source == DRIFT_BY_CONTROLS)
        buffer_puts(&text, ", judging against the control");
    buffer_putc(&text, '.');
    return buffer_take(&text);
}

void check_gates(struct judgement *judgement, const struct judgement *gated) {
    vector_each(gate, &judgement->result->criteria.gates) {
        struct gate_survey found = survey(gated, gate);
        found.by_allocator = gated != judgement;
        const char *metric = gate->metric ? gate->metric : judgement->main_metric;
        struct gate_check check = {metric ? metric : "wall", gate->limit, found.evidence.outcome,
                                   NULL};
        struct gaps gaps = find_gaps(judgement, gate);
        // A benchmark that has gone may have gone because it broke. A new one has nothing to lose.
        if (!found.worst ||
            (check.outcome == GATE_PASSED && (gaps.lost || wrong_output(judgement, gate))))
            check.outcome = GATE_UNDECIDED;
        if (judgement->result->failures.count) check.outcome = GATE_FAILED_RUN;
        check.text = describe(judgement, gate, &found, &gaps, &check);
        vector_push(&judgement->gates, check);
    }
}

const char *gate_outcome_name(enum gate_outcome outcome) {
    static const char *const names[] = {"passed", "undecided", "regression", "failed-run"};
    return names[outcome];
}
