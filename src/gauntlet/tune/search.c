#include "tune/search.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/sort.h"

#include <math.h>

enum {
    LEAST_ROUNDS = 4,
    MOST_ROUNDS = 24,    // enough to tell 5% apart on a machine with 8% of noise
    RUNS_TO_PROPOSE = 8, // so that a cost which shows in only some runs is likely to have shown
    SMALLEST_FIELD = 3,
    COMBINATIONS_A_ROUND = 3,
    MOST_COMBINATIONS = 12,
};
// Each round's field over the last one's. Less would save time, and drop more by bad luck.
#define FIELD_SHRINKS_BY 0.7
// One run can meet a stall of about this much, whatever the usual noise.
#define STALL 0.35

struct entry {
    size_t contender;
    double hope; // the best that its cost on the goal could plausibly be
};
typedef VECTOR(struct entry) field;

// How far below its score a contender's true cost could plausibly be.
static double doubt(const struct search *search, const struct contender *contender,
                    size_t measure) {
    double usual = 2 * score_error(search, contender, measure);
    return contender->runs.count == 1 && !search->measures[measure].steady ? fmax(usual, STALL)
                                                                           : usual;
}

// The baseline's own luck moves every score, so a limit is as doubtful as the two together.
static double doubt_of_limit(const struct search *search, const struct contender *contender,
                             size_t measure) {
    return hypot(doubt(search, contender, measure),
                 doubt(search, &search->contenders.items[BASELINE], measure));
}

static bool could_be_chosen(const struct search *search, const struct contender *contender,
                            const struct contender *leader) {
    for (size_t i = GOAL + 1; i < search->measure_count; i++)
        if (contender->scores[i] - doubt_of_limit(search, contender, i) > search->measures[i].limit)
            return false;
    // A simpler one need only draw level with the leader. Any other must beat it.
    double needed = contender->complexity < leader->complexity ? search->margin : 0;
    return contender->scores[GOAL] - leader->scores[GOAL] <=
           needed + hypot(doubt(search, contender, GOAL), doubt(search, leader, GOAL));
}

static bool is_settled(const struct search *search, const struct contender *contender) {
    if (contender->runs.count < LEAST_ROUNDS - 1) return false;
    for (size_t i = GOAL + 1; i < search->measure_count; i++)
        if (fabs(contender->scores[i] - search->measures[i].limit) <
            doubt_of_limit(search, contender, i))
            return false;
    return doubt(search, contender, GOAL) <= search->margin;
}

static int by_hope(const void *a, const void *b) {
    const struct entry *x = a, *y = b;
    if (x->hope != y->hope) return x->hope < y->hope ? -1 : 1;
    return (x->contender > y->contender) - (x->contender < y->contender);
}

// Those that could still be chosen, the most deserving first. One that was left out of a round
// comes back if the others turn out worse than they seemed.
static field rank_contenders(const struct search *search) {
    const struct contender *all = search->contenders.items, *leader = &all[search_leader(search)];
    field ranked = {0};
    for (size_t i = BASELINE + 1; i < search->contenders.count; i++) {
        const struct contender *contender = &all[i];
        if (contender->failed) continue;
        if (!contender->runs.count) {
            if (contender->part_count > 1) vector_push(&ranked, (struct entry){i, -INFINITY});
        } else if (could_be_chosen(search, contender, leader)) {
            double hope = contender->scores[GOAL] - 2 * score_error(search, contender, GOAL);
            // The leader's simpler forms stay beside it, or it could not lose to them.
            vector_push(&ranked, (struct entry){i, contender_includes(leader, contender) ? -INFINITY
                                                                                         : hope});
        }
    }
    sort_items(ranked.items, ranked.count, sizeof *ranked.items, by_hope);
    return ranked;
}

static bool choice_is_clear(const struct search *search, const field *ranked) {
    bool all_settled = true;
    vector_each(entry, ranked) {
        all_settled &= is_settled(search, &search->contenders.items[entry->contender]);
    }
    bool alone = ranked->count == 1 && ranked->items->contender == search_leader(search) &&
                 search->contenders.items[ranked->items->contender].runs.count >= LEAST_ROUNDS;
    return search->rounds >= MOST_ROUNDS ||
           (search->rounds >= LEAST_ROUNDS && (all_settled || alone));
}

// Cuts the field to `width`, or to what leaves time for the smaller rounds that follow.
static void cut_field(const struct search *search, field *ranked, double width, double left) {
    double affordable = left * (1 - FIELD_SHRINKS_BY) * 1.5;
    size_t count = 0;
    for (; count < ranked->count; count++) {
        affordable -= search->contenders.items[ranked->items[count].contender].seconds;
        if (count >= SMALLEST_FIELD && ((double)count >= width || affordable < 0)) break;
    }
    ranked->count = count;
}

// The user will want to know what a limit costs them, and one lucky run cannot say. So the best of
// those beyond the limits gets a few more, while it still seems to beat the leader.
static void add_best_beyond_limits(const struct search *search, field *entries) {
    const struct contender *all = search->contenders.items, *best = NULL;
    double to_beat = all[search_leader(search)].scores[GOAL] - search->margin;
    vector_each(contender, &search->contenders) {
        if (!has_score(contender) || !limit_broken(search, contender) ||
            contender->scores[GOAL] >= to_beat)
            continue;
        best = contender;
        to_beat = contender->scores[GOAL];
    }
    if (!best || best->runs.count >= LEAST_ROUNDS) return;
    vector_each(entry, entries)
        if (&all[entry->contender] == best) return;
    vector_push(entries, (struct entry){.contender = (size_t)(best - all)});
}

static void add_untested_choice(const struct search *search, field *entries) {
    size_t choice = search_choice(search);
    const struct contender *contender = &search->contenders.items[choice];
    if (is_promising(search, contender) && contender->runs.count < RUNS_TO_PROPOSE)
        vector_push(entries, (struct entry){.contender = choice});
}

// False if the search must end.
static bool run_once(struct search *search, size_t index) {
    struct observation run = {.place = search->runs};
    double seconds = 0;
    enum run_outcome outcome = search->run(search->context, index, run.costs, &seconds);
    struct contender *contender = &search->contenders.items[index];
    contender->failed = outcome == RUN_FAILED;
    contender->seconds = seconds;
    if (outcome == RUN_DONE) vector_push(&contender->runs, run);
    search->runs += outcome == RUN_DONE;
    return outcome == RUN_DONE || (outcome == RUN_FAILED && index != BASELINE);
}

static bool has_time(const struct search *search, size_t index, double deadline) {
    const struct contender *all = search->contenders.items;
    double seconds = all[index].seconds > 0 ? all[index].seconds : all[BASELINE].seconds;
    return search->now(search->context) + seconds <= deadline;
}

// In the order given, so that a short budget loses the least likely. The baseline runs at both
// ends, since every score leans on it.
static bool run_first_round(struct search *search) {
    const double share = 0.7; // the rest is for a second look at the best
    double start = search->now(search->context);
    if (!run_once(search, BASELINE)) return false;
    double deadline = start + share * (search->deadline - start);
    for (size_t i = BASELINE + 1; i < search->contenders.count; i++)
        if (!search->contenders.items[i].failed && (i == 1 || has_time(search, i, deadline)) &&
            !run_once(search, i))
            return false;
    return !has_time(search, BASELINE, deadline) || run_once(search, BASELINE);
}

static bool run_round(struct search *search, field *entries, struct random *random,
                      double deadline) {
    vector_push(entries, (struct entry){.contender = BASELINE});
    for (size_t left = entries->count; left; left--) {
        struct entry *drawn = &entries->items[random_below(random, left)];
        if (!has_time(search, drawn->contender, deadline) || !run_once(search, drawn->contender))
            return false;
        *drawn = entries->items[left - 1];
    }
    return true;
}

void search_run(struct search *search) {
    size_t most_contenders = search->contenders.count + MOST_COMBINATIONS;
    double width = (double)search->contenders.count;
    struct random random = {search->seed};
    bool going = run_first_round(search);
    double deadline = search->deadline;
    for (search_score(search); going; search_score(search)) {
        search->rounds++;
        size_t room = most_contenders - search->contenders.count;
        if (search->rounds > 1 && search->rounds + RUNS_TO_PROPOSE <= MOST_ROUNDS)
            search_combine(search, room < COMBINATIONS_A_ROUND ? room : COMBINATIONS_A_ROUND);
        field ranked = rank_contenders(search);
        if (choice_is_clear(search, &ranked)) ranked.count = 0;
        cut_field(search, &ranked, width, deadline - search->now(search->context));
        add_best_beyond_limits(search, &ranked);
        if (!ranked.count) add_untested_choice(search, &ranked);
        going = ranked.count && run_round(search, &ranked, &random, deadline);
        width *= FIELD_SHRINKS_BY;
        vector_free(&ranked);
    }
}

void search_free(struct search *search) {
    vector_each(contender, &search->contenders) vector_free(&contender->runs);
    vector_free(&search->contenders);
}
