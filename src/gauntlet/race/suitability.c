#include "base/text.h"
#include "base/units.h"
#include "judge/judge.h"
#include "process/kernel_file.h"
#include "race/heat.h"
#include "stats/looks.h"
#include "trial/cgroup.h"

#include <math.h>

#define SLEEP_ALLOWED 0.01 // of its time; turns hide part of each sleep
#define SHARE_OF_MEMORY 0.9
#define ROUNDS_SAVED 10 // by turns, as a factor: the least that has been measured

char *turns_unsuitable_plan(const struct race_plan *race, const struct benchmark_plan *plan) {
    if (plan->server.commands.count)
        return xstrdup("with --server, the client and the server wait for each other, and turns "
                       "would hide that");
    if (race->limits.sizes.count)
        return xstrdup("under --memory, a program waits for its pages, and turns would hide that");
    if (plan->figures_only)
        return xstrdup("it keeps only the figures that it prints, and its clock would run on while "
                       "it is stopped");
    return NULL;
}

// Looks fall asleep or awake by chance, so the count may be three deviations above what is allowed.
static bool sleeps(const struct entrant *entrant) {
    double allowed = SLEEP_ALLOWED * (double)entrant->looks;
    return entrant->asleep > 1 && (double)entrant->asleep > allowed + 3 * sqrt(allowed);
}

char *turns_unsuitable_program(const struct race *race, const struct heat *heat) {
    double needed = 0;
    for (size_t i = 0; i < race->plan->variants.count; i++) {
        const struct entrant *entrant = &heat->entrants[i];
        if (heat->out[i]) continue;
        needed += entrant->peak;
        if (sleeps(entrant))
            return xformat("%s waits for about %s of its time, as in a sleep or on a disk, and a "
                           "wait would pass while it is stopped",
                           race->plan->variants.items[i].name,
                           format_percent((double)entrant->asleep / (double)entrant->looks).text);
    }
    double available =
        fmin(kernel_file_number("/proc", "meminfo", "MemAvailable") * 1024, cgroup_room());
    if (needed > SHARE_OF_MEMORY * available)
        return xformat("the copies need %s of memory together, and only %s is available",
                       format_size(needed).text, format_size(available).text);
    return NULL;
}

static bool would_suit(const struct race *race, const struct heat *heat) {
    const struct benchmark_plan *plan = heat->course->plan;
    const struct series *times = heat_series(race, heat, race->result, race->baseline, METRIC_WALL);
    if (plan->turns != TURNS_UNASKED || !times || series_median(times) < 4 * TURN_SECONDS ||
        !turns_decide(race, heat))
        return false;
    char *reason = turns_unsuitable_plan(race->plan, plan);
    if (!reason) reason = turns_unsuitable_program(race, heat);
    bool suits = !reason;
    free(reason);
    return suits;
}

// In ordinary rounds, to settle the heat's verdicts; 0 if they are clear.
static size_t rounds_needed(const struct judgement *judgement, const struct heat *heat) {
    size_t most = 0;
    vector_each(comparison, &judgement->comparisons) {
        if (!comparison->leads || !text_equal(comparison->variant->benchmark, heat->name)) continue;
        size_t needed = comparison->verdict == VERDICT_UNCLEAR  ? comparison->rounds_needed + 1
                        : judgement->status == STATUS_UNDECIDED ? 4 * heat->rounds
                                                                : 0;
        if (needed > most) most = needed;
    }
    return most;
}

bool turns_have_settled(const struct race *race) {
    vector_each(heat, &race->heats)
        if (!heat->turns.ordinary) return false;
    struct judgement *judgement = judge(race->result);
    bool settled = true;
    vector_each(heat, &race->heats) settled &= heat->rounds && !rounds_needed(judgement, heat);
    judgement_free(judgement);
    return settled;
}

void turns_hint(struct race *race) {
    struct judgement *judgement = NULL;
    double seconds = 0;
    vector_each(heat, &race->heats) {
        if (!would_suit(race, heat)) continue;
        if (!judgement) judgement = judge(race->result);
        size_t needed = rounds_needed(judgement, heat);
        if (!needed) continue;
        // Turns seldom need more than the third look, however noisy the ordinary runs were.
        size_t first = look_after(race->comparisons, 0);
        size_t rounds = look_after(race->comparisons, needed / ROUNDS_SAVED);
        if (rounds > 4 * first) rounds = 4 * first;
        seconds += (double)(rounds + first) * heat->round_cost;
    }
    judgement_free(judgement);
    if (seconds)
        result_note(race->result,
                    "--turns would probably settle what is unclear, in about %s. It runs the "
                    "variants side by side, so use it only if they share no file that they write, "
                    "and no port.",
                    format_duration(ceil(seconds)).text);
}
