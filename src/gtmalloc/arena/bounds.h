/* Where the blocks of a unit start and end, as two bitmaps over its steps of 16 bytes.
 *
 * Only the arena's lock holder writes. The holder of a block may read that block's own bits with no
 * lock, since nobody changes those; the words are atomic for that alone.
 */
#pragma once

#include "pages/map.h"

enum { STEP = MIN_ALIGNMENT, UNIT_STEPS = UNIT / STEP, BOUND_WORDS = UNIT_STEPS / 64 };

typedef _Atomic uint64_t step_set[BOUND_WORDS];

struct bounds {
    union {
        step_set firsts;
        struct bounds *next_unused;
    };
    step_set lasts;
};

/* Steps `from` up to, but not including, `to`. */
struct gap {
    size_t from, to;
};

static inline bool step_set_has(const step_set set, size_t step) {
    return load_relaxed((_Atomic uint64_t *)&set[step / 64]) >> step % 64 & 1;
}

static inline void step_set_flip(step_set set, size_t step) {
    store_relaxed(&set[step / 64], load_relaxed(&set[step / 64]) ^ (uint64_t)1 << step % 64);
}

/* The first member at or after `step`, or UNIT_STEPS. */
static inline size_t step_set_next(const step_set set, size_t step) {
    for (uint64_t mask = ~(uint64_t)0 << step % 64; step < UNIT_STEPS; mask = ~(uint64_t)0) {
        uint64_t bits = load_relaxed((_Atomic uint64_t *)&set[step / 64]) & mask;
        if (bits) return step / 64 * 64 + (size_t)__builtin_ctzll(bits);
        step = step / 64 * 64 + 64;
    }
    return UNIT_STEPS;
}

/* Enters a block, or strikes off one that is there. */
static inline void bounds_flip(struct bounds *bounds, size_t first, size_t steps) {
    step_set_flip(bounds->firsts, first);
    step_set_flip(bounds->lasts, first + steps - 1);
}

/* The steps of the block that starts at `first`; 0 if none does. */
static inline size_t bounds_length(const struct bounds *bounds, size_t first) {
    return step_set_has(bounds->firsts, first) ? step_set_next(bounds->lasts, first) + 1 - first
                                               : 0;
}

/* The first gap that starts at or after `step`. Its `from` is UNIT_STEPS if there is none. */
struct gap bounds_next_gap(const struct bounds *bounds, size_t step);

/* The gap that a free step lies in. */
struct gap bounds_gap_around(const struct bounds *bounds, size_t step);

#define bounds_for_each_gap(name, bounds)                                                          \
    for (struct gap(name) = bounds_next_gap((bounds), 0); (name).from < UNIT_STEPS;                \
         (name) = bounds_next_gap((bounds), (name).to))

/* How many blocks of this length and alignment, both in steps, fit in a row. */
static inline size_t gap_capacity(struct gap gap, size_t steps, size_t alignment) {
    size_t room = excess_over(gap.to, round_up(gap.from, alignment));
    return !steps || room < steps ? 0 : (uint32_t)room / (uint32_t)steps;
}
