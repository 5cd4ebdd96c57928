/* The free runs of units, as two sets: dirty ones, which may be resident, and clean ones, which
 * read as zeros and cost nothing. Neighbours of one state are always merged.
 * The page pool's lock guards all of this. */
#pragma once

#include "base/bins.h"
#include "base/os.h"
#include "pages/map.h"

/* A range of whole units; empty when `start` is NULL. */
struct range {
    char *start;
    size_t bytes;
};

static inline char *range_end(struct range range) {
    return range.start ? range.start + range.bytes : NULL;
}

/* The part of a range that lies in the huge page at `page`, which it touches. */
static inline struct range range_in_huge_page(struct range range, char *page) {
    char *start = range.start > page ? range.start : page;
    return (struct range){
        start, min_size((size_t)(range_end(range) - start), (size_t)(page + HUGE_PAGE - start))};
}

static inline struct range range_of_whole_huge_pages(struct range range) {
    char *start = align_up(range.start, HUGE_PAGE), *end = align_down(range_end(range), HUGE_PAGE);
    return (struct range){start, start < end ? (size_t)(end - start) : 0};
}

/* Which of a range was clean when it was taken. Zeros mean none of it. */
struct freshness {
    size_t bytes;
    /* The units in each huge page that the range touches, for ranges of up to 32 MiB. */
    uint8_t units[32 * MIB / HUGE_PAGE + 1];
};

/* Counts `part` of the range that begins at `start`. */
void freshness_add(struct freshness *freshness, char *start, struct range part);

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

/* The length of such a run at `start`, which follows a unit in use; or 0. */
size_t runs_length_at(enum run_state state, char *start);

/* These three add what was clean to *clean. */

/* Takes `bytes` of free units, as many of them dirty as it can find; or takes nothing. */
struct range runs_cut_around_dirty(size_t bytes, struct freshness *clean);
/* Takes a range that runs_free_from found free. */
void runs_cut_from(struct range range, struct freshness *clean);
/* Takes a range that ends before a unit in use, if all of it is free. */
bool runs_cut_before(struct range range, struct freshness *clean);

/* NULL, or what is wrong with the sets. */
const char *runs_verify(void);
