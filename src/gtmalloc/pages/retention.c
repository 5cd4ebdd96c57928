#include "pages/retention.h"

enum { HALF_LIFE_MS = 8000 };

/* With no thread of our own, what is kept when a program falls idle stays. So what is kept is in
 * proportion to what the program still uses, unless it has emptied and refilled its whole heap
 * repeatedly. */
#define BASE_MOST (4 * MIB)
#define KEPT_SHARE 5
#define LEARNED_PER_BYTE_IN_USE 2
/* Blocks that may be barely used earn 1/n of their size, up to a limit. */
#define UNPROVEN_SHARE 2
#define LEARNED_FOR_UNPROVEN (32 * MIB)
#define LEARNED_WHEN_EMPTY (6 * MIB)
#define LEARNED_WHEN_CYCLING (24 * MIB)
#define CYCLES_TO_LEARN 3

/* Each byte that had to be faulted in again earns this many. At 1, a program would pay for all of
 * the room that it needs, a byte at a time. */
#define LEARNING_RATE 2
/* Arrays this long are few, so there is little to learn from, and each fault-in is dear. glibc too
 * keeps them once it has seen one freed. */
#define ARRAY_FROM (2 * MIB)
#define ARRAY_WEIGHT 8

void retention_fade(struct retention *retention, uint64_t now_ms) {
    uint64_t halvings = (now_ms - retention->faded_at) / HALF_LIFE_MS;
    if (!halvings) return;
    retention->faded_at += halvings * HALF_LIFE_MS;
    unsigned shift = (unsigned)min_size(halvings, 63);
    retention->released >>= shift;
    retention->regret >>= shift;
    retention->filled_regret >>= shift;
    retention->squeezed >>= shift;
    retention->arrays_freed >>= shift;
}

void retention_note_fresh(struct retention *retention, size_t bytes, bool will_be_filled) {
    size_t needed_again = min_size(bytes, retention->released);
    retention->released -= needed_again;
    retention->regret += needed_again * (bytes > ARRAY_FROM ? ARRAY_WEIGHT : 1);
    if (will_be_filled) retention->filled_regret += needed_again;
}

void retention_note_freed_block(struct retention *retention, size_t bytes) {
    if (bytes >= ARRAY_FROM) retention->arrays_freed++;
}

void retention_note_misfit(struct retention *retention, size_t bytes) {
    /* Unless arrays have been freed, the cached pages are leftovers that no room would help. */
    if (bytes < ARRAY_FROM || !retention->arrays_freed) return;
    retention->squeezed = max_size(retention->squeezed, retention->peak_filled / 2);
    retention->squeezed += bytes;
}

size_t retention_budget(const struct retention *retention, size_t filled, size_t unproven) {
    size_t base = clamp_size(retention->peak_filled / 2, RETENTION_LEAST, BASE_MOST);
    size_t lost_in_a_cycle = excess_over(retention->peak_filled, base + LEARNED_WHEN_EMPTY);
    bool is_cycling = retention->filled_regret >
                      max_size(CYCLES_TO_LEARN * lost_in_a_cycle, retention->peak_filled);
    size_t allowed = is_cycling ? LEARNED_WHEN_CYCLING : LEARNED_WHEN_EMPTY;
    allowed += LEARNED_PER_BYTE_IN_USE * filled;
    allowed += min_size(unproven / UNPROVEN_SHARE, LEARNED_FOR_UNPROVEN);
    return base + filled / KEPT_SHARE + min_size(LEARNING_RATE * retention->regret, allowed);
}

/* Cached pages that fit no request should not raise the peak. But large blocks that are replaced
 * without end need room to shuffle in, or each would be faulted in afresh: a program earns that
 * room, up to an eighth of its peak, once it has been squeezed by over half of it, or has had
 * an array that fitted nowhere. */
size_t retention_slack(const struct retention *retention) {
    size_t peak = retention->peak_filled;
    return 256 * KIB + min_size(excess_over(retention->squeezed, peak / 2), peak) / 8;
}
