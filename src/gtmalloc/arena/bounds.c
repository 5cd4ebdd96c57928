#include "arena/bounds.h"

static uint64_t word_of(const step_set set, size_t word) {
    return load_relaxed((_Atomic uint64_t *)&set[word]);
}

/* A gap starts where a block or the unit's edge has just ended, and no block starts. */
struct gap bounds_next_gap(const struct bounds *bounds, size_t step) {
    uint64_t mask = ~(uint64_t)0 << step % 64;
    for (size_t word = step / 64; word < BOUND_WORDS; word++, mask = ~(uint64_t)0) {
        uint64_t carry = word ? word_of(bounds->lasts, word - 1) >> 63 : 1;
        uint64_t after_ends = word_of(bounds->lasts, word) << 1 | carry;
        uint64_t starts = after_ends & ~word_of(bounds->firsts, word) & mask;
        if (!starts) continue;
        size_t from = word * 64 + (size_t)__builtin_ctzll(starts);
        return (struct gap){from, step_set_next(bounds->firsts, from)};
    }
    return (struct gap){UNIT_STEPS, UNIT_STEPS};
}

struct gap bounds_gap_around(const struct bounds *bounds, size_t step) {
    size_t word = step / 64;
    uint64_t ends = word_of(bounds->lasts, word) & (((uint64_t)1 << step % 64) - 1);
    while (!ends && word) ends = word_of(bounds->lasts, --word);
    size_t from = ends ? word * 64 + log2_floor(ends) + 1 : 0;
    return (struct gap){from, step_set_next(bounds->firsts, step)};
}
