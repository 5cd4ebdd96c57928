/* Whether a new large block will be filled, and how much of it may have huge pages.
 *
 * Huge pages are a bet: a block that is barely used wastes them. So an arena keeps count of what it
 * has staked on blocks that it has not seen filled. Its credit is a share of the memory that it
 * knows to be filled. A block of a proven size may also stake what such blocks have filled.
 *
 * The blocks that it watches come first in the arena's list. All of this needs the arena's lock.
 */
#pragma once

#include "pages/map.h"

struct size_record {
    size_t shown_full;       /* The bytes of all its blocks that were seen filled. */
    int8_t trust;            /* Above 0, the next block is expected to be filled. */
    uint8_t misses, to_skip; /* Blocks found mostly empty in a row, and blocks to pass over. */
};

struct forecaster {
    size_t staked, lost;            /* On live blocks, and on those that have ended. */
    size_t filled, peak_filled;     /* Of the live blocks that were seen filled. */
    struct size_record records[14]; /* One for each doubling of size. */
    /* A size that was found unfilled among filled ones, and is judged apart from them. */
    size_t odd_size;
    struct size_record odd_record;
};

struct forecast {
    bool is_proven;    /* Blocks of its size have been filled. */
    bool is_certain;   /* So many of them that it can be treated as resident. */
    bool is_sparse;    /* The last few of its size were barely used. */
    size_t huge_bytes; /* How many of its first bytes may lie in huge pages. */
};

struct arena;

struct forecast forecast_for(struct arena *arena, size_t size);

/* Its slabs and filled regions, and the most that its filled large blocks have come to. */
size_t forecast_known_filled(const struct arena *arena);

/* How much more it may stake. */
size_t forecast_credit(const struct arena *arena);

/* Watches a block of the arena's list that has fresh pages. */
void forecast_note_fresh(struct arena *arena, struct span *span, bool has_huge_pages);

/* To be called before a block is freed or resized. */
void forecast_note_end(struct arena *arena, struct span *span);

/* Probes a block that realloc was given, and needs no lock. */
bool forecast_seems_filled(const struct span *span);
