#include "arena/marks.h"

#include "arena/large_span.h"
#include "base/os.h"

/* A trial may make eight small pages resident for nothing. So its price in freed bytes doubles
 * while trials find no zeros, up to 1 GiB. */
#define FIRST_PRICE (4 * MIB)
/* Bounds how far the pool can overrate what is resident, once a program stops storing zeros. */
#define MOST_EXPECTED (2 * LARGEST_KEPT)

enum { TRIALS_AT_EACH_PRICE = 4, MOST_DOUBLINGS = 8 };
enum { EIGHTHS = 8 }; /* `large.marks` has a bit for each. */

/* Eight pages would be a large share of a shorter block, and the pool keeps no longer one. */
static bool can_be_marked(size_t size) {
    return size > FITTED_MAX && size <= LARGEST_KEPT;
}

static bool pay_for_trial(struct mark_budget *budget) {
    size_t doublings = min_size(budget->trials_in_vain / TRIALS_AT_EACH_PRICE, MOST_DOUBLINGS);
    if (budget->freed < FIRST_PRICE << doublings) return false;
    budget->freed -= FIRST_PRICE << doublings;
    budget->trials_in_vain++;
    return true;
}

struct mark_plan mark_budget_plan(struct mark_budget *budget, size_t size, size_t added) {
    bool is_growing = added < size;
    if (!budget->expected)
        return (struct mark_plan){false, can_be_marked(size) && pay_for_trial(budget)};
    /* A short block that grows is likely on its way to a size that can show it. */
    if (!can_be_marked(size) && (!is_growing || size > LARGEST_KEPT)) return (struct mark_plan){0};
    budget->expected = excess_over(budget->expected, added);
    return (struct mark_plan){true, can_be_marked(size)};
}

void mark_budget_note_unproven_freed(struct mark_budget *budget, size_t size) {
    if (can_be_marked(size)) budget->freed += size;
}

void mark_budget_note_zeros(struct mark_budget *budget, size_t bytes) {
    if (!bytes) return;
    /* Twice, so that blocks which are at least half filled keep the expectation up. */
    budget->expected = min_size(budget->expected + 2 * bytes, MOST_EXPECTED);
    budget->trials_in_vain = 0;
}

/* The block's last unit may be only rounding. */
static size_t bytes_in_an_eighth(const struct span *span) {
    return (large_usable(span) - UNIT) / EIGHTHS;
}

/* In the middle half of an eighth, so that the last mark lies in the headroom of a block that
 * creeps. It depends on the address, so that no stride of the program's can match all marks. */
static size_t offset_of_mark(const struct span *span, size_t eighth) {
    size_t bytes = bytes_in_an_eighth(span);
    size_t shift = bytes / 4 + hash_address(span->start + eighth * UNIT, 32) % (bytes / 2);
    return (eighth * bytes + shift) & ~(sizeof(uint32_t) - 1);
}

void marks_lay(struct span *span, size_t from) {
    for (size_t eighth = 0; eighth < EIGHTHS; eighth++) {
        size_t offset = offset_of_mark(span, eighth);
        if (offset < from) continue;
        *(uint32_t *)(large_block(span) + offset) = 1;
        span->large.marks |= (uint8_t)(1u << eighth);
    }
}

size_t marks_collect(struct span *span) {
    if (!span->large.marks) return 0;
    size_t cleared = 0;
    for (size_t eighth = 0; eighth < EIGHTHS; eighth++)
        cleared +=
            span->large.marks >> eighth & 1 &&
            os_look_at_word(large_block(span) + offset_of_mark(span, eighth)) == OS_WORD_ZERO;
    span->large.marks = 0;
    return cleared * bytes_in_an_eighth(span);
}
