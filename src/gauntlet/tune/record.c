#include "base/text.h"
#include "tune/tuner.h"

#include <math.h>

static void copy_environment(struct facts *into, const string_list *assignments) {
    vector_each(assignment, assignments) {
        char *name = xstrndup(*assignment, strcspn(*assignment, "="));
        facts_set(into, name, *assignment + strlen(name) + 1);
        free(name);
    }
}

// To the digits that a few runs can support.
static double ratio_on(const struct tuner *tuner, const struct contender *contender,
                       const char *metric) {
    for (size_t i = 0; has_score(contender) && i < tuner->search.measure_count; i++)
        if (text_equal(tuner->metrics[i], metric))
            return round(1e3 *
                         exp(tuner->rates[i] ? -contender->scores[i] : contender->scores[i])) /
                   1e3;
    return NAN;
}

static void record_outcome(struct tuner *tuner, size_t index, size_t proposed,
                           struct tried_candidate *tried) {
    const struct contender *contender = &tuner->search.contenders.items[index];
    const struct configuration *configuration = configuration_of(tuner, index);
    size_t broken = has_score(contender) ? limit_broken(&tuner->search, contender) : GOAL;
    string_set(&tried->reason, broken ? tuner->metrics[broken] : configuration->trouble);
    string_set(&tried->outcome, configuration->refused   ? TRIED_REFUSED
                                : configuration->trouble ? TRIED_FAILED
                                : index == BASELINE      ? TRIED_BASELINE
                                : !has_score(contender)  ? TRIED_NOT_RUN
                                : index == proposed      ? TRIED_PROPOSED
                                : broken                 ? TRIED_OVER_LIMIT
                                                         : TRIED_DROPPED);
}

void record_search(struct tuner *tuner, size_t proposed) {
    struct tuning *tuning = &tuner->result->tuning;
    vector_each(earlier, &tuning->tried) schema_free(&tried_candidate_schema, earlier);
    tuning->tried.count = 0;
    for (size_t i = 0; i < tuner->search.contenders.count; i++) {
        const struct contender *contender = &tuner->search.contenders.items[i];
        const struct variant_plan *variant = &configuration_of(tuner, i)->variant;
        struct tried_candidate *tried = schema_append(&tried_candidate_schema, &tuning->tried);
        tried->name = xstrdup(variant->name);
        tried->allocator = xstrdup(variant->allocator.name);
        copy_environment(&tried->env, &variant->environment);
        tried->runs = (unsigned)contender->runs.count;
        tried->goal = ratio_on(tuner, contender, tuning->goal);
        tried->time = ratio_on(tuner, contender, tuning->time_metric);
        tried->memory = ratio_on(tuner, contender, tuning->memory_metric);
        record_outcome(tuner, i, proposed, tried);
    }
}

void record_winner(struct tuner *tuner, size_t winner, struct estimate ratio) {
    const struct variant_plan *variant = &configuration_of(tuner, winner)->variant;
    struct tuned *tuned = &tuner->result->tuned;
    string_set(&tuned->allocator, variant->allocator.name);
    string_set(&tuned->library, variant->allocator.path);
    string_set(&tuned->package, allocator_package(&variant->allocator));
    copy_environment(&tuned->env, &variant->environment);
    tuned->ratio = ratio.value;
    tuned->low = ratio.low;
    tuned->high = ratio.high;
}

void record_troubles(struct tuner *tuner) {
    struct result *result = tuner->result;
    bool any_other_ran = false;
    for (size_t i = BASELINE + 1; i < tuner->search.contenders.count; i++)
        any_other_ran |= has_score(&tuner->search.contenders.items[i]);
    for (size_t i = 0; i < tuner->configurations.count; i++) {
        const struct configuration *configuration = &tuner->configurations.items[i];
        if (!configuration->trouble) continue;
        const char *name = configuration->variant.name, *tail = configuration->stderr_tail;
        // Running out of memory is one of the answers that a limit was set to get.
        bool asked_for = tuner->options->named && configuration->reason != FAILURE_OOM &&
                         !configuration->was_proposed &&
                         !tuner->search.contenders.items[i].part_count;
        if (i == BASELINE || asked_for || (!any_other_ran && !tuner->stopped))
            result_fail(result, tuner->race->heats.items->name, name, NO_ROUND,
                        configuration->reason, configuration->trouble, tail);
        else if (configuration->refused)
            result_note(result, "%s was left out: %s.", name, configuration->trouble);
        else
            result_warn(result, "candidate-failed", "%s was dropped: %s.%s%s", name,
                        configuration->trouble, tail ? "\n" : "", tail ? tail : "");
    }
}
