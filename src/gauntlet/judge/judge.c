#include "judge/judge.h"

#include "base/sort.h"
#include "base/text.h"
#include "judge/parts.h"
#include "model/metric.h"
#include "stats/looks.h"

static bool check_name(const struct index *names, const char *name, const char *option,
                       const char *kind, struct error *error) {
    enum { MOST_LISTED = 8 };
    size_t count = index_count(names);
    if (!name || count == 0 || index_find(names, name) != NOT_FOUND) return true;
    const char **known = xcalloc(count, sizeof *known);
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++) {
        known[i] = index_key(names, i);
        if (i < MOST_LISTED) buffer_printf(&list, "%s\"%s\"", i ? ", " : "", known[i]);
    }
    const char *nearest = text_nearest(name, known, count);
    if (nearest)
        error_format(error, "%s: there is no %s \"%s\"; did you mean \"%s\"?", option, kind, name,
                     nearest);
    else
        error_format(error, "%s: there is no %s \"%s\"; choose from %s%s", option, kind, name,
                     buffer_text(&list), count > MOST_LISTED ? "..." : "");
    buffer_free(&list);
    free(known);
    return false;
}

bool judge_check_criteria(const struct result *result, struct error *error) {
    const struct criteria *criteria = &result->criteria;
    if (!check_name(&result->variants, criteria->baseline, "--baseline", "variant", error) ||
        !check_name(&result->metrics, criteria->main_metric, "--main-metric", "metric", error))
        return false;
    vector_each(control, &criteria->controls) {
        if (!check_name(&result->benchmarks, *control, "--control", "benchmark", error))
            return false;
    }
    vector_each(gate, &criteria->gates) {
        if (!check_name(&result->metrics, gate->metric, "--fail-above", "metric", error))
            return false;
    }
    return true;
}

// The index's own copy of a name, which series share, so that addresses can be compared.
static const char *known_name(const struct index *names, const char *name) {
    size_t id = name ? index_find(names, name) : NOT_FOUND;
    return id == NOT_FOUND ? NULL : index_key(names, id);
}

static const char *first_name(const struct index *names) {
    return index_count(names) ? index_key(names, 0) : NULL;
}

static int claim_to_lead(const struct judgement *judgement, const char *metric) {
    if (metric == judgement->main_metric) return 4;
    return !metric_is_built_in(metric) ? 3 : text_equal(metric, "wall") ? 2 : 1;
}

static struct judgement *judgement_new(const struct result *result) {
    struct judgement *judgement = xcalloc(1, sizeof *judgement);
    judgement->result = result;
    judgement->baseline = known_name(&result->variants, result->criteria.baseline);
    if (!judgement->baseline) judgement->baseline = first_name(&result->variants);
    judgement->main_metric = known_name(&result->metrics, result->criteria.main_metric);
    if (!judgement->main_metric) judgement->main_metric = known_name(&result->metrics, "wall");
    if (!judgement->main_metric) judgement->main_metric = first_name(&result->metrics);

    size_t benchmarks = index_count(&result->benchmarks);
    judgement->leading_metric = xcalloc(benchmarks, sizeof *judgement->leading_metric);
    int *claims = xcalloc(benchmarks, sizeof *claims);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        int claim = claim_to_lead(judgement, series->metric);
        if (claim <= claims[series->benchmark_id]) continue;
        claims[series->benchmark_id] = claim;
        judgement->leading_metric[series->benchmark_id] = series->metric_id;
    }
    free(claims);
    return judgement;
}

static int by_place(const void *a, const void *b) {
    const struct series *x = ((const struct comparison *)a)->variant;
    const struct series *y = ((const struct comparison *)b)->variant;
    if (x->metric_id != y->metric_id) return x->metric_id < y->metric_id ? -1 : 1;
    if (x->benchmark_id != y->benchmark_id) return x->benchmark_id < y->benchmark_id ? -1 : 1;
    return (x->variant_id > y->variant_id) - (x->variant_id < y->variant_id);
}

// Which series to compare; NULL stands for all.
struct selection {
    const char *benchmark, *variant, *metric;
};

static bool is_selected(const struct series *series, struct selection only) {
    return (!only.benchmark || text_equal(series->benchmark, only.benchmark)) &&
           (!only.variant || text_equal(series->variant, only.variant)) &&
           (!only.metric || text_equal(series->metric, only.metric));
}

// Compares each variant with its counterpart, or with the baseline if `counterparts` is NULL.
static void compare(struct judgement *judgement, const size_t *counterparts, struct selection only,
                    size_t family) {
    const struct result *result = judgement->result;
    if (!judgement->baseline) return;
    size_t baseline_id = index_find(&result->variants, judgement->baseline);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        size_t rival = counterparts ? counterparts[series->variant_id] : baseline_id;
        if (series->variant_id == rival || series->samples.count == 0) continue;
        if (!is_selected(series, only)) continue;
        const struct series *baseline =
            result_find_ids(result, series->benchmark_id, rival, series->metric_id);
        if (!baseline || baseline->samples.count == 0 || !measure_alike(baseline, series)) continue;
        bool leads = judgement->leading_metric[series->benchmark_id] == series->metric_id;
        vector_push(&judgement->comparisons,
                    (struct comparison){.baseline = baseline, .variant = series, .leads = leads});
    }
    struct comparison *all = judgement->comparisons.items;
    size_t count = judgement->comparisons.count;
    if (count == 0) return;
    sort_items(all, count, sizeof *all, by_place);
    struct origins origins = origins_of(result);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].variant->metric_id == all[first].variant->metric_id) end++;
        decide_family(judgement, all + first, end - first, family, &origins);
    }
    origins_free(&origins);
    relate_to_controls(judgement);
    allow_for_drift(judgement);
}

// The comparisons that the gates go by, where those with the baseline will not do; else NULL.
static struct judgement *judge_counterparts(const struct judgement *judgement,
                                            struct selection only, size_t family) {
    size_t *counterparts =
        judgement->result->criteria.gates.count ? find_counterparts(judgement) : NULL;
    if (!counterparts) return NULL;
    struct judgement *gated = judgement_new(judgement->result);
    compare(gated, counterparts, only, family);
    free(counterparts);
    return gated;
}

static enum exit_status status_of(const struct judgement *judgement) {
    // Running out of memory under a limit is a finding, unless a gate has to vouch for the variant.
    vector_each(failure, &judgement->result->failures) {
        if (failure->reason != FAILURE_OOM || judgement->gates.count) return STATUS_FAILED;
    }
    enum exit_status status = STATUS_DONE;
    vector_each(gate, &judgement->gates) {
        if (gate->outcome == GATE_REGRESSION) return STATUS_REGRESSION;
        if (gate->outcome == GATE_UNDECIDED) status = STATUS_UNDECIDED;
    }
    return status;
}

static void find_spoken_names(struct judgement *judgement) {
    const struct result *result = judgement->result;
    for (size_t id = 0; id < index_count(&result->variants); id++) {
        const char *name = index_key(&result->variants, id);
        const struct series *series = result_find_ids(result, 0, id, 0);
        bool is_value = series && facts_count(&series->parameters) == 1 &&
                        text_equal(facts_value(&series->parameters, 0), name);
        vector_push(&judgement->spoken_names,
                    is_value ? xformat("%s=%s", facts_key(&series->parameters, 0), name)
                             : xstrdup(name));
    }
}

struct judgement *judge(const struct result *result) {
    struct judgement *judgement = judgement_new(result);
    compare(judgement, NULL, (struct selection){0}, 0);
    find_overall(judgement);
    if (judgement->baseline) find_unmatched(judgement);
    find_contrasts(judgement);
    struct judgement *gated = judge_counterparts(judgement, (struct selection){0}, 0);
    check_gates(judgement, gated ? gated : judgement);
    judgement_free(gated);
    add_caveats(judgement);
    find_spoken_names(judgement);
    judgement->conclusion = conclude(judgement);
    judgement->status = status_of(judgement);
    return judgement;
}

bool judge_look(struct result *result, const char *benchmark, size_t comparisons, size_t rounds) {
    vector_each(series, &result->series) {
        if (text_equal((*series)->benchmark, benchmark))
            (*series)->alpha = look_alpha(comparisons, rounds);
    }
    struct judgement *judgement = judgement_new(result);
    struct selection only = {.benchmark = benchmark};
    compare(judgement, NULL, only, comparisons);
    struct judgement *gated = judge_counterparts(judgement, only, comparisons);
    bool settled = gates_are_settled(gated ? gated : judgement, rounds);
    judgement_free(gated);
    vector_each(comparison, &judgement->comparisons) {
        // A variant that has dropped out will get no more samples, however long the race goes on.
        if (comparison->variant_count < rounds) continue;
        // More samples would not narrow an interval that is as wide as the figure's step.
        if (comparison->leads && comparison->verdict == VERDICT_UNCLEAR &&
            comparison->doubt != DOUBT_SLOW_RUNS && comparison->doubt != DOUBT_ROUNDED)
            settled = false;
    }
    judgement_free(judgement);
    return settled;
}

enum verdict judge_head_to_head(const struct result *result, const char *variant, const char *rival,
                                const char *metric) {
    struct judgement *judgement = judgement_new(result);
    judgement->baseline = known_name(&result->variants, rival);
    compare(judgement, NULL, (struct selection){.variant = variant, .metric = metric}, 0);
    find_overall(judgement);
    enum verdict verdict = judgement->overall.count ? judgement->overall.items->verdict
                           : judgement->comparisons.count == 1
                               ? judgement->comparisons.items->verdict
                               : VERDICT_UNCLEAR;
    judgement_free(judgement);
    return verdict;
}

const struct comparison *judgement_find(const struct judgement *judgement, const char *benchmark,
                                        const char *variant, const char *metric) {
    struct comparison key = {.variant = result_find(judgement->result, benchmark, variant, metric)};
    if (!key.variant || judgement->comparisons.count == 0) return NULL;
    return bsearch(&key, judgement->comparisons.items, judgement->comparisons.count, sizeof key,
                   by_place);
}

const struct overall *judgement_overall(const struct judgement *judgement, const char *variant,
                                        const char *metric) {
    vector_each(overall, &judgement->overall) {
        if (text_equal(overall->variant, variant) && text_equal(overall->metric, metric))
            return overall;
    }
    return NULL;
}

void judgement_free(struct judgement *judgement) {
    if (!judgement) return;
    vector_each(contrast, &judgement->contrasts) {
        vector_each(side, &contrast->sides) free(side->holders);
        vector_free(&contrast->sides);
    }
    vector_each(gate, &judgement->gates) free(gate->text);
    vector_free(&judgement->comparisons);
    vector_free(&judgement->overall);
    vector_free(&judgement->unmatched);
    vector_free(&judgement->contrasts);
    vector_free(&judgement->gates);
    warning_list_free(&judgement->warnings);
    string_list_free(&judgement->notes);
    string_list_free(&judgement->spoken_names);
    free(judgement->leading_metric);
    free(judgement->conclusion);
    free(judgement);
}
