/* The free runs of units, as two sets: dirty ones, which may be resident, and clean ones, which
 * read as zeros and cost nothing. Neighbours of one state are always merged.
 * The page pool's lock guards all of this. */
#pragma once

#include "base/bins.h"
#include "pages/map.h"

/* A range of whole units; empty when `start` is NULL. */
struct range {
    char *start;
    size_t bytes;
};

static inline char *range_end(struct range range) {
    return range.start ? range.start + range.bytes : NULL;
}

size_t runs_bytes(enum run_state state);

/* Adds a range, and returns the run that it has become part of. */
struct range runs_add(enum run_state state, struct range range);

/* A close-fitting run with room for `bytes` at `alignment`. It stays in its set. */
struct range runs_find(enum run_state state, size_t bytes, size_t alignment);
struct range runs_largest(enum run_state state);

/* Takes `part` out of `run`, as one of the functions above gave it. */
void runs_cut(struct range run, struct range part);

/* How many free bytes of either state follow on from `start`, counting up to `enough`. */
size_t runs_free_from(char *start, size_t enough);

/* The length of the clean run at `start`, which follows a unit in use; or 0. */
size_t runs_clean_from(char *start);

/* Takes `bytes` of free units, as many of them dirty as it can find, and sets *clean to the rest;
 * or takes nothing. */
struct range runs_cut_around_dirty(size_t bytes, size_t *clean);

/* Takes a range that runs_free_from found free, and returns how much of it was clean. */
size_t runs_cut_from(struct range range);

/* NULL, or what is wrong with the sets. */
const char *runs_verify(void);
