#include "base/text.h"
#include "base/units.h"
#include "process/binary.h"
#include "proof/proof.h"
#include "race/heat.h"
#include "settings/check.h"

#include <math.h>

// Below this, a program's stacks and static data can be most of its memory.
#define LEAST_BYPASSED_BYTES (8.0 * 1024 * 1024)

static struct heat *first_heat(struct race *race, const struct course *course) {
    struct heat *heat = race->heats.items;
    while (heat->course != course) heat++;
    return heat;
}

// The failure is recorded once, and holds under every limit.
static void disqualify(struct race *race, struct course *course, size_t variant,
                       enum failure_reason reason, const char *detail, const char *stderr_tail) {
    heat_fail(race, first_heat(race, course), variant, NO_ROUND, reason, detail, stderr_tail);
    vector_each(heat, &race->heats)
        if (heat->course == course) heat->out[variant] = true;
}

static const struct command *subject_of(const struct benchmark_plan *plan, size_t build) {
    return command_for(plan->server.commands.count ? &plan->server.commands : &plan->programs,
                       build);
}

static void describe_variant(struct race *race, const struct variant_plan *variant) {
    struct facts *details = result_variant(race->result, variant->name);
    const struct benchmark_plan *only =
        race->plan->benchmarks.count == 1 ? race->plan->benchmarks.items : NULL;
    if (only)
        facts_set(details, DETAIL_COMMAND, command_for(&only->programs, variant->build)->text);
    if (only && only->server.commands.count)
        facts_set(details, "server", subject_of(only, variant->build)->text);
    facts_set(details, DETAIL_ALLOCATOR, variant->allocator.name);
    if (variant->allocator.path) facts_set(details, DETAIL_LIBRARY, variant->allocator.path);
    const struct revision *revision = variant->revision;
    if (revision && revision->commit) facts_set(details, DETAIL_COMMIT, revision->commit);
    if (revision && revision->uncommitted) facts_set(details, "uncommitted", "yes");
    if (!variant->environment.count) return;
    struct command settings =
        command_of_words(variant->environment.items, variant->environment.count);
    facts_set(details, "environment", settings.text);
    command_free(&settings);
}

void qualify_by_inspection(struct race *race, struct course *course) {
    const struct benchmark_plan *plan = course->plan;
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        const struct variant_plan *variant = &race->plan->variants.items[i];
        describe_variant(race, variant);
        // A program that --setup builds, or that is found from another folder, is not there yet.
        bool can_inspect = variant->allocator.path && !plan->setup.text && !plan->directory &&
                           !variant->revision && !plan->prepare.count && !race->plan->runs_once;
        const char *program = subject_of(plan, variant->build)->words.items[0];
        struct error why;
        if (!allocator_check(&variant->allocator, &why) ||
            (can_inspect && !program_takes_preload(program, &why)))
            disqualify(race, course, i, FAILURE_UNVERIFIED, why.text, NULL);
    }
}

static void record_evidence(struct race *race, const struct course *course,
                            const struct variant_plan *variant, const struct evidence *evidence) {
    struct result *result = race->result;
    vector_each(heat, &race->heats) {
        if (heat->course != course || !evidence->served_by) continue;
        vector_each(benchmark, &heat->benchmarks) {
            result_prove(result, *benchmark, variant->name, evidence->served_by,
                         evidence->allocations);
        }
    }
    struct facts *details = result_variant(result, variant->name);
    if (evidence->library && !facts_get(details, DETAIL_BUILD_ID)) {
        struct binary library = binary_inspect(evidence->library);
        facts_set(details, DETAIL_VERSION, evidence->version ? evidence->version : "unknown");
        facts_set(details, DETAIL_BUILD_ID, library.build_id[0] ? library.build_id : "none");
    }
    if (evidence->unserved)
        result_warn(result, "partly-served",
                    "%s: a small part of the run is outside the allocators' reach: %s.",
                    course->plan->name, evidence->unserved);
}

// The memory of one untimed run, beyond code and mapped files.
struct footprint {
    double from_malloc, private;
};

static struct footprint footprint_of(const struct outcome *outcome,
                                     const struct evidence *evidence) {
    // The tap's figures are those of the largest process too.
    return (struct footprint){evidence->peak_live, outcome->largest - evidence->file_resident};
}

// `leanest` is of the allocator that wasted least, since waste would pass for memory from
// elsewhere.
static void check_bypass(struct race *race, const struct course *course, struct footprint leanest) {
    double elsewhere = leanest.private - leanest.from_malloc;
    if (!leanest.from_malloc || elsewhere < fmax(leanest.from_malloc, LEAST_BYPASSED_BYTES)) return;
    result_warn(race->result, "bypassed",
                "%s: at most %s of %s %s came from malloc, so the allocator has little say. It "
                "may have an allocator of its own; look for a switch that turns that off, such as "
                "Python's PYTHONMALLOC=malloc.",
                course->plan->name, format_size(leanest.from_malloc).text,
                course->plan->server.commands.count ? "the server's" : "its",
                format_size(leanest.private).text);
}

// The tap slows a run and some programs will not start with it, which is no fault of the variant.
// The timed runs will show whether the failure is real.
static bool tap_may_be_to_blame(const struct variant_plan *variant, const struct outcome *outcome,
                                const struct evidence *evidence, bool has_server) {
    if (!evidence->tap_loaded) return !variant->allocator.path;
    return outcome->reason == FAILURE_TIMEOUT && !has_server;
}

static void check_settings(struct race *race, const struct trial *trial,
                           struct evidence *evidence) {
    struct settings_verdict verdict = settings_check(&race->workspace, trial, evidence);
    string_set(&evidence->refusal, verdict.refusal);
    vector_each(why, &verdict.unchecked) {
        result_note(race->result, "%s: its setting %s.", trial->variant->name, *why);
    }
    settings_verdict_free(&verdict);
}

static bool prove_variant(struct race *race, struct course *course, size_t index,
                          struct footprint *footprint, struct error *error) {
    struct trial trial = heat_trial(race, first_heat(race, course), index);
    trial.limits = NULL;
    trial.client_warmups = 0;
    trial.watch_closely = true;
    trial.padded_size = (struct variables_size){0};
    struct outcome outcome;
    struct evidence evidence;
    bool ran = proof_take(&race->workspace, trial, &outcome, &evidence, error);
    course->deep_bound |= ran && evidence.deep_bound;
    if (ran && !evidence.refusal && !outcome.failed) check_settings(race, &trial, &evidence);
    if (ran && evidence.refusal) {
        disqualify(race, course, index, FAILURE_UNVERIFIED, evidence.refusal,
                   outcome.failed ? outcome.stderr_tail : NULL);
        // Benchmarks without a proof of their own rest on this one.
        vector_each(heat, &race->heats) heat->out[index] |= heat->course->plan->skip_proof;
    } else if (ran && outcome.failed &&
               !tap_may_be_to_blame(trial.variant, &outcome, &evidence,
                                    course->plan->server.commands.count > 0)) {
        disqualify(race, course, index, outcome.reason, outcome.detail, outcome.stderr_tail);
    } else if (ran) {
        record_evidence(race, course, trial.variant, &evidence);
        if (!outcome.failed)
            *footprint = footprint_of(&outcome, &evidence);
        else
            result_note(race->result,
                        "%s: the untimed run that counts allocations did not finish under %s.",
                        course->plan->name, trial.variant->name);
    }
    outcome_free(&outcome);
    evidence_free(&evidence);
    return ran;
}

// With no proof to time, one run of the baseline tells what a round will cost.
static bool estimate_cost(struct race *race, struct course *course, struct error *error) {
    struct trial trial = heat_trial(race, first_heat(race, course), race->baseline);
    trial.limits = NULL;
    trial.watch_closely = true;
    struct outcome outcome;
    double start = clock_now();
    race->untimed_work = "timing one run";
    bool ran = trial_run(&race->workspace, &trial, &outcome, error);
    race->untimed_work = NULL;
    outcome_free(&outcome);
    double cost = (clock_now() - start) * (double)race->plan->variants.count;
    vector_each(heat, &race->heats)
        if (heat->course == course) heat->round_cost = cost;
    return ran;
}

bool qualify_by_running(struct race *race, struct course *course, struct error *error) {
    if (course->plan->skip_proof)
        return !race->plan->announce || estimate_cost(race, course, error);
    const struct heat *heat = first_heat(race, course);
    struct footprint leanest = {0};
    bool about_allocator = race->plan->about_allocator;
    double start = clock_now();
    race->untimed_work = "checking the allocator";
    for (size_t i = 0; i < race->plan->variants.count && !race->halted; i++) {
        struct footprint footprint = {0};
        if (!heat->out[i] && !prove_variant(race, course, i, &footprint, error)) return false;
        if (footprint.from_malloc && (!leanest.from_malloc || footprint.private < leanest.private))
            leanest = footprint;
        about_allocator |= race->plan->variants.items[i].allocator.path != NULL;
    }
    race->untimed_work = NULL;
    if (about_allocator) check_bypass(race, course, leanest);
    vector_each(each, &race->heats)
        if (each->course == course) each->round_cost = clock_now() - start;
    return true;
}
