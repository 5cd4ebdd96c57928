// The one sentence that a reader takes away. It claims no more than the verdicts do.
#include "base/text.h"
#include "base/units.h"
#include "judge/parts.h"
#include "model/metric.h"

#include <math.h>

// What the sentence says of one variant on the main metric.
struct standing {
    const struct comparison *first; // NULL if it was not compared
    double ratio;                   // overall
    enum verdict verdict;           // likewise
    enum direction better;
    size_t benchmarks, verdicts[4], intervals, rounds_needed;
    bool failed;  // or is left out for its output
    bool suspect; // it printed something else, so it may not have done the work
};

static const char *spoken(const struct judgement *judgement, const char *variant) {
    return judgement->spoken_names.items[index_find(&judgement->result->variants, variant)];
}

// "11% less time", "a 16% lower rate", "2.4 times the peak memory".
static void put_amount(struct buffer *out, const char *metric, double ratio) {
    const char *title = metric_title(metric);
    struct figure percent = format_percent(fabs(ratio - 1));
    if (isnan(ratio))
        buffer_printf(out, "a different %s", title);
    else if (ratio >= 2)
        buffer_printf(out, "%s times the %s", format_count(ratio).text, title);
    else if (fabs(ratio - 1) < 0.0005)
        buffer_printf(out, "the same %s", title);
    else if (text_ends_with(title, "time") || text_ends_with(title, "memory"))
        buffer_printf(out, "%s %s %s", percent.text, ratio < 1 ? "less" : "more", title);
    else
        buffer_printf(out, "%s %s %s", percent.text, ratio < 1 ? "lower" : "higher", title);
}

// The word between that amount and the baseline's name.
static const char *link_for(double ratio) {
    return isnan(ratio) ? "from" : ratio >= 2 ? "of" : fabs(ratio - 1) < 0.0005 ? "as" : "than";
}

// NULL if there is none, or it is the metric that the sentence is about.
static const struct overall *memory_of(const struct judgement *judgement,
                                       const struct standing *standing) {
    const struct series *series = standing->first->variant;
    const struct overall *memory = judgement_overall(judgement, series->variant, "server-peak-rss");
    if (!memory) memory = judgement_overall(judgement, series->variant, "peak-rss");
    return memory && memory->metric != series->metric ? memory : NULL;
}

static void put_memory(struct buffer *out, const struct judgement *judgement,
                       const struct standing *standing) {
    const struct overall *memory = memory_of(judgement, standing);
    if (!memory) return;
    if (memory->verdicts[VERDICT_BETTER] + memory->verdicts[VERDICT_WORSE]) {
        buffer_puts(out, ", with ");
        put_amount(out, memory->metric, memory->ratio);
    } else if (memory->verdicts[VERDICT_UNCLEAR] == 0) {
        buffer_printf(out, ", with the same %s", metric_title(memory->metric));
    }
}

// "gtmalloc takes 11% less time than system (5 better, 1 same), with 2% more peak memory"
static void put_claim(struct buffer *out, const struct judgement *judgement,
                      const struct standing *standing, bool named) {
    const struct series *series = standing->first->variant;
    const char *title = metric_title(series->metric);
    const char *verb = text_ends_with(title, "time") ? "takes" : "has";
    buffer_printf(out, "%s %s ", named ? "it" : spoken(judgement, series->variant), verb);
    put_amount(out, series->metric, standing->ratio);
    buffer_printf(out, " %s %s", link_for(standing->ratio), spoken(judgement, judgement->baseline));
    if (standing->benchmarks > 1 && standing->intervals) {
        static const enum verdict order[] = {VERDICT_BETTER, VERDICT_WORSE, VERDICT_SAME,
                                             VERDICT_UNCLEAR};
        const char *separator = " (";
        for (size_t i = 0; i < COUNT_OF(order); i++) {
            if (!standing->verdicts[order[i]]) continue;
            buffer_printf(out, "%s%zu %s", separator, standing->verdicts[order[i]],
                          verdict_name(order[i]));
            separator = ", ";
        }
        buffer_putc(out, ')');
    }
    put_memory(out, judgement, standing);
}

// One standing for each variant, on the main metric if that was compared at all.
static struct standing *find_standings(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    const char *metric = judgement->comparisons.items[0].variant->metric;
    vector_each(comparison, &judgement->comparisons) {
        if (comparison->variant->metric == judgement->main_metric) metric = judgement->main_metric;
    }
    struct standing *all = xcalloc(index_count(&result->variants), sizeof *all);
    vector_each(comparison, &judgement->comparisons) {
        if (comparison->variant->metric != metric) continue;
        struct standing *standing = &all[comparison->variant->variant_id];
        if (!standing->first) *standing = (struct standing){.first = comparison, .ratio = NAN};
        standing->benchmarks++;
        standing->verdicts[comparison->verdict]++;
        standing->intervals += !isnan(comparison->p);
        if (comparison->rounds_needed > standing->rounds_needed)
            standing->rounds_needed = comparison->rounds_needed;
    }
    vector_each(overall, &judgement->overall) {
        if (overall->metric != metric) continue;
        struct standing *standing = &all[index_find(&result->variants, overall->variant)];
        standing->ratio = overall->ratio;
        standing->verdict = overall->verdict;
        standing->better = overall->better;
        standing->benchmarks = overall->benchmarks;
    }
    vector_each(failure, &result->failures)
        all[index_find(&result->variants, failure->variant)].failed = true;
    vector_each(series, &result->series)
        all[(*series)->variant_id].suspect |= output_is_suspect(result, *series);
    // They are left out of the field, unless that would leave nothing to say.
    bool any_sound = false;
    size_t count = index_count(&result->variants);
    for (size_t i = 0; i < count; i++)
        any_sound |= all[i].first && !all[i].failed && !all[i].suspect;
    for (size_t i = 0; i < count && any_sound; i++) all[i].failed |= all[i].suspect;
    return all;
}

// Above zero where the variant did better.
static double gain_of(const struct standing *standing) {
    if (isnan(standing->ratio))
        return (double)standing->verdicts[VERDICT_BETTER] -
               (double)standing->verdicts[VERDICT_WORSE];
    return standing->better == HIGHER_IS_BETTER ? log(standing->ratio) : -log(standing->ratio);
}

// Benchmarks that are each unclear may be clear together.
static bool shows(const struct standing *standing, enum verdict verdict) {
    return standing->verdicts[verdict] || standing->verdict == verdict;
}

static bool wins(const struct standing *standing) {
    return shows(standing, VERDICT_BETTER) && gain_of(standing) > 0;
}

// All the variants that were compared and never failed, taken together.
struct field {
    const struct standing *best, *worst; // `worst` only among those with a verdict of worse
    const struct standing *all, *end;    // with those that are not in the field
    size_t count, rounds_needed;
    bool shown[4]; // whether each verdict occurs
};

static struct field survey(const struct standing *all, size_t count) {
    struct field field = {.all = all, .end = all + count};
    for (const struct standing *each = all; each < all + count; each++) {
        if (!each->first || each->failed) continue;
        field.count++;
        for (size_t i = 0; i < COUNT_OF(field.shown); i++)
            field.shown[i] |= shows(each, (enum verdict)i);
        if (each->rounds_needed > field.rounds_needed) field.rounds_needed = each->rounds_needed;
        if (!field.best || wins(each) > wins(field.best) ||
            (wins(each) == wins(field.best) && gain_of(each) > gain_of(field.best)))
            field.best = each;
        if (shows(each, VERDICT_WORSE) && (!field.worst || gain_of(each) < gain_of(field.worst)))
            field.worst = each;
    }
    return field;
}

static bool in_field(const struct standing *standing) {
    return standing->first && !standing->failed;
}

static const char *name_of(const struct standing *standing) {
    return standing->first->variant->variant;
}

// The leanest and the fattest of the field, among those whose memory clearly differs.
struct extremes {
    const struct overall *lean, *fat;
    size_t fatter; // than the baseline
};

static struct extremes extremes_of(const struct judgement *judgement, const struct field *field) {
    struct extremes found = {0};
    for (const struct standing *each = field->all; each < field->end; each++) {
        const struct overall *memory = in_field(each) ? memory_of(judgement, each) : NULL;
        if (!memory) continue;
        if (memory->verdicts[VERDICT_BETTER] &&
            memory->ratio < (found.lean ? found.lean->ratio : 1))
            found.lean = memory;
        if (!memory->verdicts[VERDICT_WORSE] || !(memory->ratio > 1)) continue;
        if (!found.fat || memory->ratio > found.fat->ratio) found.fat = memory;
        found.fatter++;
    }
    return found;
}

// Where the main metric shows nothing, memory is the news. Returns whether there is any.
static bool put_memory_of_field(struct buffer *out, const struct judgement *judgement,
                                const struct field *field) {
    struct extremes found = extremes_of(judgement, field);
    bool fat_first = found.fat && (!found.lean || found.fat->ratio * found.lean->ratio > 1);
    const struct overall *first = fat_first ? found.fat : found.lean;
    const struct overall *second = fat_first ? found.lean : found.fat;
    if (!first) return false;
    buffer_printf(out, "%s has ", spoken(judgement, first->variant));
    put_amount(out, first->metric, first->ratio);
    buffer_printf(out, " %s %s", link_for(first->ratio), spoken(judgement, judgement->baseline));
    if (second) {
        buffer_printf(out, ", and %s has ", spoken(judgement, second->variant));
        put_amount(out, second->metric, second->ratio);
    }
    if (found.fatter > 1) buffer_printf(out, " (%zu variants have more)", found.fatter);
    return true;
}

// Those whom the best is not shown to beat, each by a comparison of the two alone.
struct rivals {
    VECTOR(const struct standing *) equal; // the best first
    const char *unranked;                  // the first that is neither beaten nor equal
    size_t unranked_count;
};

static struct rivals rivals_of(const struct judgement *judgement, const struct field *field) {
    const struct standing *best = field->best;
    const char *metric = best->first->variant->metric;
    enum { MOST_RIVALS = 200 }; // each costs a pass over the result; the rest stay unranked
    size_t tried = 0;
    struct rivals rivals = {0};
    vector_push(&rivals.equal, best);
    for (const struct standing *each = field->all; each < field->end; each++) {
        if (each == best || !in_field(each)) continue;
        enum verdict verdict =
            tried++ < MOST_RIVALS
                ? judge_head_to_head(judgement->result, name_of(best), name_of(each), metric)
                : VERDICT_UNCLEAR;
        if (verdict == VERDICT_SAME)
            vector_push(&rivals.equal, each);
        else if (verdict != VERDICT_BETTER && rivals.unranked_count++ == 0)
            rivals.unranked = name_of(each);
    }
    if (judge_head_to_head(judgement->result, name_of(best), judgement->baseline, metric) !=
            VERDICT_BETTER &&
        rivals.unranked_count++ == 0)
        rivals.unranked = judgement->baseline;
    return rivals;
}

// The one of them that is shown to use less memory than each of the others, or NULL.
static const struct standing *leanest_of(const struct judgement *judgement,
                                         const struct rivals *rivals) {
    const struct standing *leanest = NULL;
    const struct overall *least = NULL;
    vector_each(each, &rivals->equal) {
        const struct overall *memory = memory_of(judgement, *each);
        if (!memory || (least && memory->ratio >= least->ratio)) continue;
        leanest = *each;
        least = memory;
    }
    if (!least) return NULL;
    vector_each(each, &rivals->equal) {
        if (*each != leanest && judge_head_to_head(judgement->result, name_of(leanest),
                                                   name_of(*each), least->metric) != VERDICT_BETTER)
            return NULL;
    }
    return leanest;
}

// Opens the sentence for a field whose best gains, and returns the variant to go on about. Sets
// *named if the opening is about that one alone.
static const struct standing *put_leader(struct buffer *out, const struct judgement *judgement,
                                         const struct field *field, bool *named) {
    struct rivals rivals = rivals_of(judgement, field);
    const struct standing *leader = field->best;
    *named = !rivals.unranked;
    buffer_printf(out, "Of %zu variants, ", field->count + 1);
    if (rivals.unranked) {
        buffer_printf(out, "the runs cannot rank %s against %s", spoken(judgement, name_of(leader)),
                      spoken(judgement, rivals.unranked));
        if (rivals.unranked_count > 1)
            buffer_printf(out, " or %zu more", rivals.unranked_count - 1);
        buffer_puts(out, ": ");
    } else if (rivals.equal.count == 1) {
        buffer_printf(out, "%s does best: ", spoken(judgement, name_of(leader)));
    } else {
        const struct standing *leanest = leanest_of(judgement, &rivals);
        if (leanest) leader = leanest;
        buffer_printf(out, "%zu do about equally well, and %s is %s of them: ", rivals.equal.count,
                      spoken(judgement, name_of(leader)), leanest ? "the leanest" : "one");
    }
    vector_free(&rivals.equal);
    return leader;
}

static void put_no_difference(struct buffer *out, const struct judgement *judgement,
                              const struct field *field) {
    const struct series *series = field->best->first->variant;
    const char *title = metric_title(series->metric);
    struct figure margin = format_limit(judgement->result->criteria.margin);
    bool same = !field->shown[VERDICT_UNCLEAR];
    bool memory_leads = put_memory_of_field(out, judgement, field);
    if (memory_leads && same)
        buffer_printf(out, "; the %s is the same, within %s", title, margin.text);
    else if (memory_leads)
        buffer_printf(out, "; there is no clear difference in %s", title);
    else if (same)
        buffer_printf(out, "%s has the same %s as %s, within %s",
                      field->count > 1 ? "Every variant" : spoken(judgement, series->variant),
                      title, spoken(judgement, judgement->baseline), margin.text);
    else
        buffer_printf(out, "No clear difference in %s between %s and %s", title,
                      spoken(judgement, judgement->baseline),
                      field->count > 1 ? "the others" : spoken(judgement, series->variant));
    if (field->count == 1 && !memory_leads) put_memory(out, judgement, field->best);
    if (field->rounds_needed && field->best->benchmarks == 1)
        buffer_printf(out, "%s about %zu %s would settle it", memory_leads ? ", and" : ";",
                      field->rounds_needed, comparison_counted(field->best->first));
    else if (field->best->first->doubt == DOUBT_DRIFT && !judgement->control_moved)
        buffer_puts(out, ", as the machine changed between the races");
}

static void put_finding(struct buffer *out, const struct judgement *judgement,
                        const struct field *field) {
    const struct standing *best = field->best, *subject = best;
    bool unproven = best->intervals == 0 && !isnan(best->ratio);
    if (!unproven && !field->shown[VERDICT_BETTER] && !field->worst) {
        put_no_difference(out, judgement, field);
        return;
    }
    // Where all lose, the nearest says more than the worst.
    bool all_lose = shows(best, VERDICT_WORSE) && gain_of(best) < 0;
    if (!unproven && !field->shown[VERDICT_BETTER] && !all_lose) subject = field->worst;
    // With no verdict, nothing can be said to do best or to beat the baseline.
    bool ranks = field->count > 1 && !unproven && !best->suspect;
    bool leads = ranks && subject == best && gain_of(best) > 0, named = false;
    if (leads)
        subject = put_leader(out, judgement, field, &named);
    else if (ranks)
        buffer_printf(out,
                      "Nothing %s %s: ", field->shown[VERDICT_UNCLEAR] ? "clearly beats" : "beats",
                      spoken(judgement, judgement->baseline));
    if (subject->benchmarks > 1)
        buffer_printf(out, "%s %zu benchmarks, ", out->length ? "over" : "Over",
                      subject->benchmarks);
    if (ranks && all_lose && best->verdict == VERDICT_WORSE) buffer_puts(out, "even ");
    put_claim(out, judgement, subject, named);
    if (unproven && !judgement->control_moved)
        buffer_puts(out, ", on too few samples for a verdict");
}

static void put_slow_runs(struct buffer *out, const struct judgement *judgement) {
    vector_each(comparison, &judgement->comparisons) {
        if (!comparison->has_slow_runs || !comparison->leads) continue;
        const struct series *series = comparison->variant;
        double mean = comparison->corrected_mean.value;
        buffer_printf(
            out, "; slow runs make %s %s worse on average", series->variant,
            format_percent((series->better == HIGHER_IS_BETTER ? 1 / mean : mean) - 1).text);
        if (index_count(&judgement->result->benchmarks) > 1)
            buffer_printf(out, " on %s", series->benchmark);
        return;
    }
}

static void put_wrong_outputs(struct buffer *out, const struct result *result) {
    struct index differing = {0};
    vector_each(series, &result->series) {
        if (output_is_suspect(result, *series)) index_add(&differing, (*series)->variant);
    }
    if (index_count(&differing) == 1)
        buffer_printf(out, "; the output of %s differs", index_key(&differing, 0));
    if (index_count(&differing) > 1)
        buffer_printf(out, "; the outputs of %zu variants differ", index_count(&differing));
    index_free(&differing);
}

static void put_failures(struct buffer *out, const struct result *result) {
    struct index failed = {0};
    vector_each(failure, &result->failures) index_add(&failed, failure->variant);
    if (index_count(&failed) == 1) buffer_printf(out, "; %s failed", index_key(&failed, 0));
    if (index_count(&failed) > 1) buffer_printf(out, "; %zu variants failed", index_count(&failed));
    index_free(&failed);
}

static void put_nothing_compared(struct buffer *out, const struct judgement *judgement) {
    const struct result *result = judgement->result;
    if (result->failures.count)
        buffer_puts(out, "There is no sound comparison");
    else if (result->series.count == 0)
        buffer_puts(out, "There are no results");
    else if (index_count(&result->variants) == 1)
        buffer_printf(out, "Only %s was measured, so there is nothing to compare",
                      spoken(judgement, judgement->baseline));
    else
        buffer_printf(out, "No benchmark was measured under both %s and another variant",
                      spoken(judgement, judgement->baseline));
}

char *conclude(const struct judgement *judgement) {
    struct buffer out = {0};
    struct standing *all = judgement->comparisons.count ? find_standings(judgement) : NULL;
    struct field field = {0};
    if (all) field = survey(all, index_count(&judgement->result->variants));
    if (field.best)
        put_finding(&out, judgement, &field);
    else
        put_nothing_compared(&out, judgement);
    free(all);
    put_slow_runs(&out, judgement);
    put_wrong_outputs(&out, judgement->result);
    put_failures(&out, judgement->result);
    if (judgement->control_moved) buffer_puts(&out, ", but the control moved too");
    buffer_putc(&out, '.');
    return buffer_take(&out);
}
