#include "base/text.h"
#include "model/metric.h"
#include "render/tune/tune.h"

#include <math.h>

const struct tried_candidate *tried_with(const struct tuning *tuning, const char *outcome) {
    vector_each(tried, &tuning->tried)
        if (text_equal(tried->outcome, outcome)) return tried;
    return NULL;
}

// "jemalloc with MALLOC_CONF=narenas:1"
static void put_candidate(struct buffer *out, const struct tried_candidate *tried) {
    buffer_puts(out, tried->allocator ? tried->allocator : "?");
    for (size_t i = 0; i < facts_count(&tried->env); i++)
        buffer_printf(out, " %s %s=%s", i ? "and" : "with", facts_key(&tried->env, i),
                      facts_value(&tried->env, i));
}

// "time -39.0% (-42.0% to -36.0%)"
static void put_change(struct buffer *out, const char *metric, struct estimate ratio) {
    buffer_printf(out, "%s %s", metric_title(metric), format_change(ratio.value).text);
    if (!isnan(ratio.low) && !isnan(ratio.high))
        buffer_printf(out, " (%s to %s)", format_change(ratio.low).text,
                      format_change(ratio.high).text);
}

static const struct comparison *goal_comparison(const struct judgement *judgement) {
    vector_each(comparison, &judgement->comparisons) {
        if (text_equal(comparison->variant->metric, judgement->result->tuning.goal))
            return comparison;
    }
    return NULL;
}

// Whether a ratio on that metric is worse than the bound allows.
static bool is_beyond(const struct judgement *judgement, const struct tuning_bound *bound,
                      double ratio) {
    vector_each(comparison, &judgement->comparisons) {
        if (!text_equal(comparison->variant->metric, bound->metric)) continue;
        return (comparison->variant->better == HIGHER_IS_BETTER ? 1 / ratio : ratio) >
               1 + bound->limit;
    }
    return false;
}

static void put_changes(struct buffer *out, const struct judgement *judgement) {
    const struct tuning *tuning = &judgement->result->tuning;
    const struct comparison *goal = goal_comparison(judgement);
    if (goal && !isnan(goal->ratio.value))
        put_change(out, tuning->goal, goal->ratio);
    else if (goal)
        buffer_printf(out, "%s %s against %s", metric_title(tuning->goal),
                      format_value(goal->variant_median, goal->variant->unit).text,
                      format_value(goal->baseline_median, goal->variant->unit).text);
    vector_each(bound, &tuning->keep) {
        if (!bound->metric || isnan(bound->ratio)) continue;
        buffer_puts(out, ", ");
        put_change(out, bound->metric, (struct estimate){bound->ratio, bound->low, bound->high});
    }
    buffer_putc(out, '.');
}

static void put_bound_doubts(struct buffer *out, const struct judgement *judgement) {
    vector_each(bound, &judgement->result->tuning.keep) {
        if (!bound->metric) continue;
        if (is_beyond(judgement, bound, bound->ratio))
            buffer_printf(out, " --keep allows %s on %s.", format_limit(bound->limit).text,
                          bound->metric);
        else if (is_beyond(judgement, bound, bound->low) ||
                 is_beyond(judgement, bound, bound->high))
            buffer_printf(out, " The race was too noisy to rule out more than %s on %s.",
                          format_limit(bound->limit).text, metric_title(bound->metric));
    }
}

static char *interrupted(const struct tuning *tuning, const struct tried_candidate *proposed) {
    struct buffer out = {0};
    buffer_puts(&out, "Interrupted, with nothing confirmed.");
    if (proposed && !isnan(proposed->goal)) {
        buffer_puts(&out, " The best so far was ");
        put_candidate(&out, proposed);
        buffer_printf(&out, ": %s about %s in %u %s, which may be luck.",
                      metric_title(tuning->goal), format_change(proposed->goal).text,
                      proposed->runs, proposed->runs == 1 ? "run" : "runs");
    }
    return buffer_take(&out);
}

char *tune_conclusion(const struct judgement *judgement) {
    const struct tuning *tuning = &judgement->result->tuning;
    const struct tried_candidate *proposed = tried_with(tuning, TRIED_PROPOSED);
    if (text_equal(tuning->outcome, TUNING_INTERRUPTED)) return interrupted(tuning, proposed);
    if (!proposed) return xstrdup("No other allocator or setting could be tried.");
    if (!goal_comparison(judgement)) return NULL;

    bool confirmed = text_equal(tuning->outcome, TUNING_CONFIRMED);
    struct buffer out = {0};
    buffer_puts(&out, confirmed ? "Use "
                      : text_equal(tuning->outcome, TUNING_UNCLEAR)
                          ? "Nothing was confirmed; a larger --budget may settle it. The best was "
                      : text_equal(tuning->outcome, TUNING_OVER_LIMIT)
                          ? "Change nothing: the best candidate costs too much. It was "
                      : text_equal(tuning->outcome, TUNING_FAILED)
                          ? "Change nothing: the best candidate did not run as the baseline does. "
                            "It was "
                          : "Change nothing: no candidate was confirmed to help. The best was ");
    put_candidate(&out, proposed);
    buffer_puts(&out, ": ");
    put_changes(&out, judgement);
    if (confirmed || text_equal(tuning->outcome, TUNING_OVER_LIMIT))
        put_bound_doubts(&out, judgement);
    return buffer_take(&out);
}
