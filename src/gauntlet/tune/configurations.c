#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "settings/check.h"
#include "settings/setting.h"
#include "tune/tuner.h"

// One setting is a smaller change to make, and to keep up, than another library. Two are larger.
enum { COMPLEXITY_OF_SETTING = 2, COMPLEXITY_OF_LIBRARY = 3 };
// The part of the budget after which no more allocators are proved.
#define PROOF_SHARE 0.25

struct configuration *configuration_of(struct tuner *tuner, size_t contender) {
    while (tuner->configurations.count <= contender) {
        const struct contender *next = &tuner->search.contenders.items[tuner->configurations.count];
        const struct variant_plan *bare = &tuner->plan->variants.items[next->allocator];
        struct variant_plan variant = {.allocator = allocator_copy(&bare->allocator)};
        variables_set_all(&variant.environment, &bare->environment);
        string_list inherited = variables_inherited();
        struct buffer name = {0};
        buffer_puts(&name, bare->name);
        for (size_t i = 0; i < next->part_count; i++) {
            const struct candidate *part = &tuner->options->candidates.items[next->parts[i]];
            buffer_printf(&name, "+%s", part->name);
            vector_each(assignment, &part->environment) {
                settings_merge(&variant.environment, *assignment, &inherited);
            }
        }
        variant.name = buffer_take(&name);
        string_list_free(&inherited);
        vector_push(&tuner->configurations, (struct configuration){.variant = variant});
    }
    return &tuner->configurations.items[contender];
}

void configuration_fail(struct tuner *tuner, size_t contender, enum failure_reason reason,
                        const char *trouble, const char *stderr_tail) {
    struct configuration *configuration = configuration_of(tuner, contender);
    configuration->refused = reason == FAILURE_UNVERIFIED;
    configuration->reason = reason;
    string_set(&configuration->trouble, trouble);
    string_set(&configuration->stderr_tail, stderr_tail);
    tuner->search.contenders.items[contender].failed = true;
}

void configurations_free(struct tuner *tuner) {
    vector_each(configuration, &tuner->configurations) {
        free(configuration->variant.name);
        allocator_free(&configuration->variant.allocator);
        string_list_free(&configuration->variant.environment);
        free(configuration->trouble);
        free(configuration->stderr_tail);
    }
    vector_free(&tuner->configurations);
}

// A run that fails here is left to the timed runs, since the tap may be to blame.
static bool prove(struct tuner *tuner, size_t contender) {
    size_t allocator = tuner->search.contenders.items[contender].allocator;
    struct evidence *evidence = &tuner->evidence[allocator];
    struct error why;
    if (!allocator_check(&configuration_of(tuner, contender)->variant.allocator, &why)) {
        configuration_fail(tuner, contender, FAILURE_UNVERIFIED, why.text, NULL);
        return true;
    }
    struct benchmark_plan benchmark;
    struct trial trial = runs_trial(tuner, contender, &benchmark);
    trial.limits = NULL;
    trial.client_warmups = 0;
    tuner->race->untimed_work = "checking the allocator";
    struct outcome outcome;
    bool ran = proof_take(&tuner->race->workspace, trial, &outcome, evidence, tuner->error);
    if (ran && evidence->refusal)
        configuration_fail(tuner, contender, FAILURE_UNVERIFIED, evidence->refusal, NULL);
    outcome_free(&outcome);
    return ran;
}

// A program that is linked with jemalloc gains nothing from preloading that same library.
static bool repeats_baseline(struct tuner *tuner, size_t contender) {
    const struct variant_plan *variant = &configuration_of(tuner, contender)->variant;
    const char *linked = tuner->evidence[BASELINE].library, *path = variant->allocator.path;
    return linked && path && file_same(linked, path) && !variant->environment.count &&
           !tuner->options->skips_system;
}

// The baseline, and then the others in an order that favours none.
static void enter_allocators(struct tuner *tuner) {
    struct random random = {tuner->plan->seed};
    for (size_t i = 0; i < tuner->plan->variants.count; i++) {
        struct contender contender = {.allocator = i, .complexity = i ? COMPLEXITY_OF_LIBRARY : 0};
        vector_push(&tuner->search.contenders, contender);
        struct contender *place =
            &tuner->search.contenders.items[i ? 1 + random_below(&random, i) : 0];
        *vector_last(&tuner->search.contenders) = *place;
        *place = contender;
    }
}

typedef VECTOR(size_t) number_queue;

// The numbers of the candidates that suit an allocator, those meant for the goal first.
static number_queue candidates_for(struct tuner *tuner, const struct contender *bare) {
    number_queue suited = {0};
    const struct evidence *evidence = &tuner->evidence[bare->allocator];
    if (bare->failed || !evidence->library || (!bare->allocator && tuner->options->skips_system))
        return suited;
    const char *kind = settings_allocator(&tuner->race->workspace, evidence);
    const char *name = tuner->plan->variants.items[bare->allocator].allocator.name;
    const struct tuning *tuning = &tuner->result->tuning;
    enum purpose other_goal =
        text_equal(tuning->goal, tuning->memory_metric) ? PURPOSE_SPEED : PURPOSE_MEMORY;
    for (int later = 0; later < 2; later++) {
        for (size_t i = 0; i < tuner->options->candidates.count; i++) {
            const struct candidate *candidate = &tuner->options->candidates.items[i];
            bool is_its = !candidate->allocator || text_equal(candidate->allocator, kind) ||
                          text_equal(candidate->allocator, name);
            if (is_its && candidate_in_version(candidate, evidence->version) &&
                (candidate->purpose == other_goal) == later)
                vector_push(&suited, i);
        }
    }
    return suited;
}

// The allocators take turns, so that a short budget cuts them all alike.
static void enter_candidates(struct tuner *tuner) {
    size_t count = tuner->search.contenders.count;
    number_queue *queues = xcalloc(count, sizeof *queues);
    for (size_t i = 0; i < count; i++)
        queues[i] = candidates_for(tuner, &tuner->search.contenders.items[i]);
    for (size_t turn = 0; turn < tuner->options->candidates.count; turn++) {
        for (size_t i = 0; i < count; i++) {
            if (turn >= queues[i].count) continue;
            struct contender contender = tuner->search.contenders.items[i];
            contender.parts[contender.part_count++] = queues[i].items[turn];
            contender.complexity += COMPLEXITY_OF_SETTING;
            vector_push(&tuner->search.contenders, contender);
        }
    }
    for (size_t i = 0; i < count; i++) vector_free(&queues[i]);
    free(queues);
}

bool configurations_enter(struct tuner *tuner) {
    enter_allocators(tuner);
    double start = clock_now();
    if (!prove(tuner, BASELINE)) return false;
    tuner->proof_seconds = clock_now() - start;
    tuner->patience = patience_for(tuner->proof_seconds);
    for (size_t i = BASELINE + 1; i < tuner->search.contenders.count; i++) {
        bool is_late = i > 1 && clock_now() + tuner->proof_seconds >
                                    tuner->started + PROOF_SHARE * tuner->budget;
        bool repeats = repeats_baseline(tuner, i);
        configuration_of(tuner, i)->checked = repeats; // so that the budget is not blamed
        if (is_late || repeats)
            tuner->search.contenders.items[i].failed = true; // with no trouble: it was not run
        else if (!prove(tuner, i))
            return false;
    }
    enter_candidates(tuner);
    return true;
}
