#include "arena/forecast.h"

#include "arena/density.h"
#include "arena/large_span.h"
#include "pages/pages.h"

enum {
    /* Programs often allocate a few arrays before they fill any. */
    PATIENCE = 8,
    MOST_TRUST = 2,
    MOST_MISSES = 9,
    /* Filled blocks in a row that it takes to earn trust back: more if the miss was trusted. */
    PENALTY = 1,
    PENALTY_AFTER_A_LOSS = 8,
    /* One miss may be a block that was filled with zeros. */
    MISSES_TO_STOP_BETS = 2,
    /* The credit is 1/n of the memory known to be filled. */
    CREDIT_SHARE = 6,
    /* What long blocks have earned counts for at most 1/n of it. */
    EARNED_SHARE = 2,
    /* Watched blocks of other sizes that are probed when a long one lacks credit. */
    LOOKS_FOR_CREDIT = 3,
    FREE_LOOKS = 3,
    /* A filled block makes good lost stakes of 1/n of its size. */
    FORGIVEN_SHARE = 4,
    RECORDS = sizeof((struct forecaster){0}.records) / sizeof(struct size_record),
};

/* A block's size and its usable size round to the same units. */
static struct size_record *record_of(struct forecaster *forecaster, size_t size) {
    if (round_up(size, UNIT) == forecaster->odd_size) return &forecaster->odd_record;
    size_t doublings = log2_floor(round_up(size, UNIT) / MEDIUM_MAX | 1);
    return &forecaster->records[min_size(doublings, RECORDS - 1)];
}

/* A block's last unit may be only rounding, so one with no other shows nothing. */
static size_t probed_bytes(size_t size) {
    return excess_over(size, UNIT);
}

/* It need not be full: a vector has room to spare, and a hash table's keys skip some pages. */
static bool seems_filled(const struct span *span, enum density_access access) {
    return density_is_nearly_full(large_block(span), probed_bytes(large_usable(span)), access);
}

bool forecast_seems_filled(const struct span *span) {
    return seems_filled(span, DENSITY_READABLE);
}

static void note_filled(struct forecaster *forecaster, struct span *span) {
    size_t size = large_usable(span);
    struct size_record *record = record_of(forecaster, size);
    if (span->large.is_staked) forecaster->staked -= span->large.bytes;
    span->large.is_staked = false;
    span->large.is_seen_filled = true;
    frontier_note_filled(size);
    forecaster->filled += size;
    forecaster->peak_filled = max_size(forecaster->peak_filled, forecaster->filled);
    forecaster->lost = excess_over(forecaster->lost, size / FORGIVEN_SHARE);
    record->shown_full += size;
    record->misses = record->to_skip = 0;
    if (record->trust < MOST_TRUST) record->trust++;
}

/* Arrays of one exact size tend to have one purpose, and so say little about their neighbours. */
static struct size_record *record_to_blame(struct forecaster *forecaster, size_t size) {
    struct size_record *record = record_of(forecaster, size);
    bool has_odd_size = forecaster->odd_size && forecaster->odd_record.trust <= 0;
    if (size <= HUGE_PAGE || record->trust <= 0 || has_odd_size) return record;
    forecaster->odd_size = round_up(size, UNIT);
    forecaster->odd_record = *record;
    return &forecaster->odd_record;
}

static void note_unfilled(struct forecaster *forecaster, struct span *span,
                          enum density_access access) {
    struct size_record *record = record_to_blame(forecaster, large_usable(span));
    bool is_half_filled =
        density_is_high(large_block(span), large_usable(span), DENSITY_PROBES / 2, access);
    if (!is_half_filled && record->misses < MOST_MISSES) record->misses++;
    /* Probing costs more than a block that is barely used, so it becomes rare. */
    record->to_skip = is_half_filled ? PATIENCE : (uint8_t)((1u << record->misses) / 8);
    int trust = record->trust > 0 ? -PENALTY_AFTER_A_LOSS : -PENALTY;
    if (trust < record->trust) record->trust = (int8_t)trust;
}

/* Probes a watched block, which costs it this much patience if it is not filled yet. Returns
 * whether it is still watched. */
static bool judge(struct arena *arena, struct span *span, int cost, enum density_access access) {
    if (seems_filled(span, access)) {
        span->large.patience = 0;
        note_filled(&arena->forecaster, span);
    } else {
        span->large.patience -= cost;
        if (span->large.patience) return true;
        note_unfilled(&arena->forecaster, span, access);
    }
    list_remove(&arena->large, &span->link);
    list_append(&arena->large, &span->link);
    return false;
}

/* Judges the watched blocks of one record, and looks at the newest `others` of the rest. Returns
 * whether any of the first kind is still in doubt. */
static bool review(struct arena *arena, const struct size_record *record, size_t others) {
    bool is_in_doubt = false;
    for (struct link *link = arena->large, *next; link && span_of_link(link)->large.patience;
         link = next) {
        struct span *span = span_of_link(link);
        next = list_next(arena->large, link);
        if (record_of(&arena->forecaster, large_usable(span)) == record) {
            is_in_doubt |= judge(arena, span, 1, DENSITY_SHARED);
        } else if (others && span->large.free_looks) {
            others--;
            span->large.free_looks--;
            judge(arena, span, 0, DENSITY_SHARED);
        }
    }
    return is_in_doubt;
}

size_t forecast_known_filled(const struct arena *arena) {
    size_t medium = excess_over(arena->medium.tally.bytes, arena->medium.unproven);
    return arena->units_in_use * UNIT + medium + arena->forecaster.peak_filled;
}

/* What is left of 1/n of that, after all stakes. */
static size_t unstaked(const struct arena *arena, size_t share) {
    size_t stakes = arena->forecaster.staked + arena->forecaster.lost;
    return excess_over(forecast_known_filled(arena) / share, stakes);
}

size_t forecast_credit(const struct arena *arena) {
    if (load_relaxed(&page_hints.is_worker) || !frontier_huge_pages_allowed()) return 0;
    return unstaked(arena, CREDIT_SHARE);
}

static size_t trusted_bytes(const struct size_record *record) {
    return record->trust > 0 ? record->shown_full : 0;
}

/* What a block that is not in doubt may stake beyond the credit. A loss of this part costs trust,
 * which bounds how often it happens. */
static size_t earned_by(struct forecaster *forecaster, size_t size) {
    const struct size_record *record = record_of(forecaster, size);
    if (record->trust || record->shown_full || size <= FITTED_MAX) return trusted_bytes(record);
    /* The first of its size is likely an array like its neighbours. If it has doubled, it will be
     * at least half filled. */
    size_t neighbours = trusted_bytes(record_of(forecaster, size / 2)) +
                        trusted_bytes(record_of(forecaster, size * 2));
    return min_size(neighbours, size / 2);
}

struct forecast forecast_for(struct arena *arena, size_t size) {
    struct forecaster *forecaster = &arena->forecaster;
    if (!probed_bytes(size)) return (struct forecast){0};
    const struct size_record *record = record_of(forecaster, size);
    bool lacks_credit =
        size > FITTED_MAX && record->misses < MISSES_TO_STOP_BETS && forecast_credit(arena) < size;
    bool is_in_doubt = review(arena, record, lacks_credit ? LOOKS_FOR_CREDIT : 0);
    /* The size may just have become the odd one. */
    record = record_of(forecaster, size);
    bool is_proven = !is_in_doubt && record->trust > 0;
    struct forecast forecast = {.is_proven = is_proven,
                                .is_certain = is_proven && record->shown_full >= 2 * size,
                                .is_sparse = record->misses >= MISSES_TO_STOP_BETS};
    size_t earned = is_in_doubt ? 0 : earned_by(forecaster, size);
    if (size > FITTED_MAX) earned = min_size(earned, unstaked(arena, EARNED_SHARE));
    if (is_proven || (size > MEDIUM_MAX && record->misses < MISSES_TO_STOP_BETS))
        forecast.huge_bytes = min_size(earned + forecast_credit(arena), size);
    /* A direct mapping gets them for all of its length or none. */
    if (size > LARGEST_KEPT && forecast.huge_bytes < size) forecast.huge_bytes = 0;
    return forecast;
}

void forecast_note_fresh(struct arena *arena, struct span *span, bool has_huge_pages) {
    struct size_record *record = record_of(&arena->forecaster, large_usable(span));
    if (!probed_bytes(large_usable(span))) return;
    if (!has_huge_pages && record->to_skip) {
        record->to_skip--;
        return;
    }
    /* Of a size that is seldom filled, one block at a time is enough to watch. */
    if (record->misses >= MISSES_TO_STOP_BETS) record->to_skip = PATIENCE;
    span->large.patience = PATIENCE;
    span->large.free_looks = FREE_LOOKS;
    list_remove(&arena->large, &span->link);
    list_push(&arena->large, &span->link);
    span->large.is_staked = has_huge_pages;
    if (has_huge_pages) arena->forecaster.staked += span->large.bytes;
}

void forecast_note_end(struct arena *arena, struct span *span) {
    struct forecaster *forecaster = &arena->forecaster;
    if (span->large.patience) judge(arena, span, span->large.patience, DENSITY_HELD);
    if (span->large.is_seen_filled) forecaster->filled -= large_usable(span);
    /* Its wasted pages stay resident, in the resized block or in the next to lie there. */
    if (span->large.is_staked) {
        forecaster->staked -= span->large.bytes;
        forecaster->lost += span->large.bytes;
    }
    span->large.is_seen_filled = span->large.is_staked = false;
}
