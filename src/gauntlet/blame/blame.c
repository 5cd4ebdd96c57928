#include "blame/blame.h"

#include "base/text.h"
#include "blame/counts.h"
#include "blame/dossier.h"
#include "blame/peaks.h"
#include "growth/follow.h"
#include "process/install.h"
#include "process/interrupt.h"
#include "race/heat.h"

#include <math.h>
#include <unistd.h>

enum {
    FEWEST_ROUNDS = 4,
    MOST_PERF_ROUNDS = 10,
    MOST_TIMER_ROUNDS = 40,
    ENOUGH_SAMPLES = 4000, // which fix a share of 10% to within 1%
};
#define DEFAULT_TIMING_SECONDS 30.0
#define BRIEF_SECONDS 1.0 // for which a short program goes on past the most rounds

// One heat under examination.
struct hearing {
    struct race *race;
    const struct heat *heat;
    const struct judgement *judgement;
    struct namer *namer;
    bool timer_only;
    struct dossier *dossiers; // one for each variant
    size_t count;
    struct error *error;
};

bool blame_check_installed(struct error *error) {
    char *tap = install_path(BLAME_TAP_PART);
    bool found = access(tap, R_OK) == 0 ||
                 error_set(error, "%s is missing; build or install Gauntlet again", tap);
    free(tap);
    return found && following_check_installed(error);
}

static struct trial trial_of(const struct hearing *hearing, size_t variant, const char *purpose) {
    hearing->race->untimed_work = purpose;
    return heat_trial(hearing->race, hearing->heat, variant);
}

// For a benchmark that keeps only the figures that it prints.
static bool take_plain_run(struct hearing *hearing, size_t variant) {
    struct dossier *dossier = &hearing->dossiers[variant];
    struct trial trial = trial_of(hearing, variant, "timing it");
    struct outcome outcome;
    bool ran = trial_run(&hearing->race->workspace, &trial, &outcome, hearing->error);
    if (ran && outcome.failed) dossier->refusal = xformat("it %s", outcome.detail);
    if (ran && !outcome.failed) vector_push(&dossier->plain, usage_of(&trial, &outcome));
    outcome_free(&outcome);
    return ran;
}

static bool take_timing_run(struct hearing *hearing, size_t variant) {
    struct dossier *dossier = &hearing->dossiers[variant];
    if (!dossier->refusal && hearing->heat->course->plan->figures_only &&
        !take_plain_run(hearing, variant))
        return false;
    if (dossier->refusal) return true;
    struct inquiry inquiry = {.kind = LEDGER_TIMING, .timer_only = hearing->timer_only};
    bool ran = inquiry_run(&inquiry, &hearing->race->workspace,
                           trial_of(hearing, variant, "sampling its CPU time"), hearing->error);
    string_set(&dossier->refusal, inquiry.refusal);
    if (ran && !inquiry.refusal) {
        timing_add(&dossier->timing, inquiry.timing, inquiry.usage.cpu, inquiry.usage.wall);
        vector_push(&dossier->timed, inquiry.usage);
    }
    inquiry_free(&inquiry);
    return ran;
}

static bool needs_round(const struct hearing *hearing, size_t rounds, double spent) {
    const struct race_plan *plan = hearing->race->plan;
    if (!rounds) return true;
    if (rounds == plan->runs || spent > (plan->budget ? plan->budget / 2 : DEFAULT_TIMING_SECONDS))
        return false;
    bool needed = false;
    for (const struct dossier *each = hearing->dossiers; each < hearing->dossiers + hearing->count;
         each++) {
        size_t most = each->timing.used_perf ? MOST_PERF_ROUNDS : MOST_TIMER_ROUNDS;
        bool too_few =
            each->timing.samples < ENOUGH_SAMPLES && (rounds < most || spent < BRIEF_SECONDS);
        needed |= !each->refusal && (rounds < FEWEST_ROUNDS || too_few);
    }
    return needed;
}

static bool take_timing_runs(struct hearing *hearing) {
    double start = clock_now();
    for (size_t round = 0; needs_round(hearing, round, clock_now() - start); round++)
        for (size_t i = 0; i < hearing->count; i++)
            if (!take_timing_run(hearing, (round + i) % hearing->count)) return false;
    return true;
}

// Timing every call slows a census. It tells nothing if each variant runs on one CPU throughout.
static bool sleep_may_differ(const struct hearing *hearing) {
    const double negligible_share = 0.005;
    bool may_differ = false;
    for (const struct dossier *each = hearing->dossiers; each < hearing->dossiers + hearing->count;
         each++)
        may_differ |= !each->refusal && fabs(timing_asleep(&each->timing)) >
                                            negligible_share * usage_median(&each->plain).wall;
    return may_differ && hearing->count > 1;
}

static bool take_census(struct hearing *hearing, size_t variant, bool times_calls) {
    struct dossier *dossier = &hearing->dossiers[variant];
    if (dossier->refusal) return true;
    struct inquiry inquiry = {.kind = LEDGER_CENSUS, .times_calls = times_calls};
    bool ran = inquiry_run(&inquiry, &hearing->race->workspace,
                           trial_of(hearing, variant, "counting its allocations"), hearing->error);
    string_set(&dossier->refusal, inquiry.refusal);
    if (ran && !inquiry.refusal) {
        double cpu = usage_median(&dossier->plain).cpu;
        double share = timing_share(&dossier->timing, SHARE_ALLOCATOR, SHARE_ALLOCATOR).value;
        dossier->census_wall = inquiry.usage.wall;
        dossier->blocked = (double)inquiry.census->blocked_ns / 1e9;
        counts_write(&dossier->entry, &inquiry, hearing->namer,
                     (struct costs){.cpu = cpu, .in_allocator = cpu * share});
        dossier_write_timing(dossier);
    }
    inquiry_free(&inquiry);
    return ran;
}

// Only for variants whose peak differs from the baseline's, and then for the baseline too.
static bool take_peak_splits(struct hearing *hearing) {
    struct race *race = hearing->race;
    struct dossier *baseline = &hearing->dossiers[race->baseline];
    bool ran = true, any = false;
    for (size_t i = 0; ran && i < hearing->count && !baseline->refusal; i++) {
        struct dossier *dossier = &hearing->dossiers[i];
        if (dossier->refusal || !peaks_differ(dossier, baseline, race->result->criteria.margin))
            continue;
        any = true;
        ran = peak_take_split(dossier, &race->workspace,
                              trial_of(hearing, i, "splitting its memory"), hearing->error);
    }
    return ran &&
           (!any || peak_take_split(baseline, &race->workspace,
                                    trial_of(hearing, race->baseline, "splitting its memory"),
                                    hearing->error));
}

// The comparison to explain: that of the main metric, unless it is a size, or has no ratio.
static const struct comparison *comparison_for(const struct hearing *hearing, const char *variant) {
    vector_each(benchmark, &hearing->heat->benchmarks) {
        vector_each(each, &hearing->judgement->comparisons) {
            const struct series *series = each->variant;
            if (each->leads && each->ratio.value > 0 && !text_equal(series->unit, "B") &&
                text_equal(series->benchmark, *benchmark) && text_equal(series->variant, variant))
                return each;
        }
    }
    return judgement_find(hearing->judgement, hearing->heat->name, variant, "wall");
}

static void open_entry(struct hearing *hearing, size_t variant) {
    const struct heat *heat = hearing->heat;
    struct dossier *dossier = &hearing->dossiers[variant];
    dossier->variant = &hearing->race->plan->variants.items[variant];
    if (heat->out[variant] || !heat->rounds)
        dossier->refusal = xstrdup(heat->out[variant] ? "it failed in the race"
                                                      : "the race stopped before its first round");
    dossier_read_plain(dossier, hearing->race->result, heat->name,
                       heat->course->plan->server.commands.count > 0);
    schema_init(&blame_entry_schema, &dossier->entry);
    dossier->entry.benchmark = xstrdup(heat->name);
    dossier->entry.variant = xstrdup(dossier->variant->name);
}

static void close_entry(const struct hearing *hearing, size_t variant) {
    struct dossier *dossier = &hearing->dossiers[variant];
    const struct dossier *baseline = &hearing->dossiers[hearing->race->baseline];
    string_set(&dossier->entry.reason, dossier->refusal);
    if (dossier == baseline) return;
    string_set(&dossier->entry.baseline, baseline->variant->name);
    const struct comparison *comparison = comparison_for(hearing, dossier->variant->name);
    double margin = hearing->race->result->criteria.margin;
    if (dossier->refusal || baseline->refusal) return;
    if (comparison)
        dossier_write_cause(dossier, baseline, hearing->heat->course->plan, comparison, margin);
    peak_write_cause(dossier, baseline, margin);
}

// Counts in *refused the variants that raced but could not be instrumented.
static bool hear(struct hearing *hearing, size_t *refused) {
    hearing->count = hearing->race->plan->variants.count;
    hearing->dossiers = xcalloc(hearing->count, sizeof *hearing->dossiers);
    for (size_t i = 0; i < hearing->count; i++) open_entry(hearing, i);
    bool ran = take_timing_runs(hearing);
    bool times_calls = ran && sleep_may_differ(hearing);
    for (size_t i = 0; ran && i < hearing->count; i++) ran = take_census(hearing, i, times_calls);
    ran = ran && take_peak_splits(hearing);
    for (size_t i = 0; ran && i < hearing->count; i++) {
        close_entry(hearing, i);
        *refused += hearing->dossiers[i].refusal && hearing->heat->rounds && !hearing->heat->out[i];
        schema_copy(&blame_entry_schema,
                    schema_append(&blame_entry_schema, &hearing->race->result->blame),
                    &hearing->dossiers[i].entry);
    }
    for (size_t i = 0; i < hearing->count; i++) dossier_free(&hearing->dossiers[i]);
    free(hearing->dossiers);
    return ran;
}

enum exit_status blame_race(struct race *race, bool timer_only, struct error *error) {
    struct judgement *judgement = judge(race->result);
    struct namer namer = {0};
    size_t refused = 0;
    bool ran = true;
    for (size_t i = 0; ran && i < race->heats.count; i++) {
        struct hearing hearing = {race,       &race->heats.items[i], judgement, &namer,
                                  timer_only, .error = error};
        ran = hear(&hearing, &refused);
    }
    progress_clear(&race->progress);
    judgement_free(judgement);
    namer_free(&namer);

    if (interrupt_signal()) {
        result_warn(race->result, "interrupted",
                    "The instrumented runs were interrupted. The race before them is whole.");
        return STATUS_DONE;
    }
    if (!ran) return STATUS_USAGE;
    if (!refused) return STATUS_DONE;
    error_format(error, "%zu variant%s could not be instrumented; the report gives the reason",
                 refused, refused == 1 ? "" : "s");
    return STATUS_FAILED;
}
