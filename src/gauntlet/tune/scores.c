#include "base/alloc.h"
#include "base/sort.h"
#include "tune/search.h"

#include <math.h>

// Until this many runs have been repeated, the noise is taken to be at least that of a shared host.
enum { ENOUGH_REPEATS = 8 };
#define ASSUMED_NOISE 0.05
#define LEAST_NOISE 0.005

// Interference only ever slows a run, so about the worst quarter is left out. A large run of memory
// is the contender's own doing, as when a huge page happens to fit, and counts.
static double typical(double *costs, size_t count, bool steady) {
    sort_doubles(costs, count);
    size_t kept = steady ? count : count - (count + 2) / 4;
    double sum = 0;
    for (size_t i = 0; i < kept; i++) sum += costs[i];
    return sum / (double)kept;
}

static void fit_contenders(struct search *search, size_t measure, const double *drift,
                           double *scratch) {
    vector_each(contender, &search->contenders) {
        if (!has_score(contender)) continue;
        size_t count = 0;
        vector_each(run, &contender->runs)
            scratch[count++] = run->costs[measure] - drift[run->place];
        contender->scores[measure] = typical(scratch, count, search->measures[measure].steady);
    }
}

// How slow the machine was at each run, judged by how far the runs around it were from their own
// scores. A contender with one run fits its score exactly, and says nothing.
static void fit_drift(const struct search *search, size_t measure, double *drift,
                      double *residuals) {
    enum { EACH_SIDE = 4 };
    for (size_t i = 0; i < search->runs; i++) residuals[i] = NAN;
    vector_each(contender, &search->contenders) {
        if (!has_score(contender) || contender->runs.count < 2) continue;
        vector_each(run, &contender->runs) {
            residuals[run->place] = run->costs[measure] - contender->scores[measure];
        }
    }
    for (size_t i = 0; i < search->runs; i++) {
        double near[2 * EACH_SIDE];
        size_t count = 0;
        for (size_t step = 1; step < search->runs && count < COUNT_OF(near) - 1; step++) {
            if (i >= step && !isnan(residuals[i - step])) near[count++] = residuals[i - step];
            if (i + step < search->runs && !isnan(residuals[i + step]))
                near[count++] = residuals[i + step];
        }
        drift[i] = count ? median_of(near, count) : 0;
    }
}

// From the mean difference between a contender's successive runs. A median would miss a machine
// that is slow for a minority of them; the cap keeps one stall from counting for too much.
static double noise_of(const struct search *search, size_t measure, const double *drift) {
    const double most = 0.5, mean_to_deviation = 1 / M_2_SQRTPI;
    size_t count = 0;
    double sum = 0;
    vector_each(contender, &search->contenders) {
        for (size_t i = 1; i < contender->runs.count; i++, count++) {
            const struct observation *run = &contender->runs.items[i], *before = run - 1;
            sum += fmin(most, fabs(run->costs[measure] - drift[run->place] -
                                   before->costs[measure] + drift[before->place]));
        }
    }
    double noise = count ? sum / (double)count * mean_to_deviation : 0;
    return fmax(noise, count < ENOUGH_REPEATS ? ASSUMED_NOISE : LEAST_NOISE);
}

// A cost is taken to be the contender's own plus the machine's drift at that moment. Neither is
// known, so the two are fitted in turn until they settle.
void search_score(struct search *search) {
    enum { PASSES = 6 };
    double *scratch = xcalloc(search->runs, sizeof *scratch);
    for (size_t measure = 0; measure < search->measure_count; measure++) {
        double *drift = xcalloc(search->runs, sizeof *drift);
        fit_contenders(search, measure, drift, scratch);
        for (int pass = 0; pass < PASSES && !search->measures[measure].steady; pass++) {
            fit_drift(search, measure, drift, scratch);
            fit_contenders(search, measure, drift, scratch);
        }
        search->noise[measure] = noise_of(search, measure, drift);
        double baseline = search->contenders.items[BASELINE].scores[measure];
        vector_each(contender, &search->contenders) contender->scores[measure] -= baseline;
        free(drift);
    }
    free(scratch);
}

double score_error(const struct search *search, const struct contender *contender, size_t measure) {
    return search->noise[measure] / sqrt((double)contender->runs.count);
}

size_t limit_broken(const struct search *search, const struct contender *contender) {
    for (size_t measure = GOAL + 1; measure < search->measure_count; measure++)
        if (contender->scores[measure] > search->measures[measure].limit) return measure;
    return GOAL;
}

// A score that luck is unlikely to have made, so that one good run does not outrank many.
static double cautious_score(const struct search *search, const struct contender *contender) {
    return contender->scores[GOAL] + 1.5 * score_error(search, contender, GOAL);
}

// NULL if there is none.
static const struct contender *best_other(const struct search *search, bool within_limits) {
    const struct contender *best = NULL;
    for (size_t i = BASELINE + 1; i < search->contenders.count; i++) {
        const struct contender *contender = &search->contenders.items[i];
        if (!has_score(contender) || (within_limits && limit_broken(search, contender))) continue;
        if (!best || cautious_score(search, contender) < cautious_score(search, best))
            best = contender;
    }
    return best;
}

size_t search_leader(const struct search *search) {
    const struct contender *all = search->contenders.items, *best = best_other(search, true);
    return best && cautious_score(search, best) < cautious_score(search, &all[BASELINE])
               ? (size_t)(best - all)
               : BASELINE;
}

// A shortfall that noise could explain is forgiven, but never much of the leader's gain. More is
// forgiven to a part of the leader: of many combinations, one is bound to be lucky.
static bool does_as_well(const struct search *search, const struct contender *contender,
                         const struct contender *leader) {
    double error = hypot(score_error(search, contender, GOAL), score_error(search, leader, GOAL));
    bool is_part = contender_includes(leader, contender);
    double allowed = fmax(
        search->margin, fmin((is_part ? 3 : 2) * error, -leader->scores[GOAL] / (is_part ? 2 : 4)));
    bool keeps_a_gain =
        contender->scores[GOAL] < -search->margin || leader->scores[GOAL] >= -search->margin;
    return keeps_a_gain && contender->scores[GOAL] - leader->scores[GOAL] <= allowed &&
           (is_part || 3 * contender->runs.count >= leader->runs.count);
}

size_t search_choice(const struct search *search) {
    const struct contender *all = search->contenders.items, *leader = best_other(search, true);
    if (!leader) {
        leader = best_other(search, false);
        return leader ? (size_t)(leader - all) : BASELINE;
    }
    const struct contender *choice = leader;
    for (size_t i = BASELINE + 1; i < search->contenders.count; i++) {
        const struct contender *other = &all[i];
        if (!has_score(other) || limit_broken(search, other) ||
            !does_as_well(search, other, leader))
            continue;
        if (other->complexity < choice->complexity ||
            (other->complexity == choice->complexity &&
             cautious_score(search, other) < cautious_score(search, choice)))
            choice = other;
    }
    return (size_t)(choice - all);
}
