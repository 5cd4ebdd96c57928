/* An arena owns slabs, mixed units, medium regions and large blocks, all under one lock.
 *
 * Threads are tenants of a bounded number of arenas (see tenancy.h), and any thread may lock any of
 * them, so memory never waits for a sleeping thread. Each gt_heap is an arena too.
 */
#pragma once

#include "arena/fit.h"
#include "arena/forecast.h"
#include "arena/frontier.h"
#include "arena/marks.h"
#include "arena/region_forecast.h"
#include "arena/spare_runs.h"
#include "base/instalment.h"
#include "base/lock.h"
#include "pages/map.h"

enum arena_role { ARENA_THREADS, ARENA_HEAP };

/* Enough bins for a gap of a whole unit. */
enum { MIXED_BINS = (UNIT_BITS - 4 - BIN_COLUMN_BITS + 1) * BIN_COLUMNS + 1 };

struct tally {
    size_t bytes, peak, peak_since_trim;
};

static inline void tally_add(struct tally *tally, size_t bytes) {
    tally->bytes += bytes;
    if (tally->bytes <= tally->peak_since_trim) return;
    tally->peak_since_trim = tally->bytes;
    tally->peak = max_size(tally->peak, tally->bytes);
}

/* Class 0 has no slabs, and counts the blocks of mixed units that are too long for a class. */
struct slab_class {
    struct link *slabs[SLAB_STATES];
    struct span *carving; /* The one that still has untouched blocks, if any. */
    struct tally tally, held;
    size_t asked_at; /* The arena's `slabs_started` when it last gave out blocks. */
    size_t in_mixed; /* The part of `tally` that lies in mixed units. */
};

struct medium {
    struct fit fit;
    struct link *units;
    struct tally tally, held;
    struct tally long_tally; /* The part of `tally` in blocks over MEDIUM_MAX. */
    size_t unproven;         /* The part of `held` that was not expected to be filled. */
    size_t allowance;        /* Free bytes that it may keep. */
    size_t share;            /* The most of those while it has nothing out. */
    size_t returned;         /* Bytes given to the pool since it last grew. */
    struct range untouched;  /* Fresh memory that no block or header has yet been in. */
    struct region_forecast forecast;
    uint8_t fitted_in_doubt; /* Counts long blocks while its trust is below 0. */
    bool has_grown;          /* Since the last tidying. */
};

/* The caller zeroes one and registers it. It then lasts as long as the process. */
struct arena {
    struct lock lock;
    enum arena_role role;
    _Atomic uint32_t tenants;
    uint32_t next_lender;   /* The index of the arena to borrow from first. */
    bool is_active;         /* A tenant has allocated since the last tidying. */
    void *_Atomic inbox;    /* A chain of blocks that were freed while the lock was held. */
    _Atomic uint32_t posts; /* To the inbox since it was last emptied, roughly. */
    size_t limit;           /* Heaps only: the most that total.bytes may be. */
    /* Usable bytes that are out, with the program or in threads' caches. */
    struct tally total, large_tally;
    size_t peak_without_large; /* Since the last trim, as seen when slabs and regions were added. */

    /* Free units, kept so that the arena need not visit the page pool for each. */
    struct link *spare;
    uint32_t spare_count, spare_limit;
    bool spare_overflowed;
    size_t units_in_use; /* Slabs and mixed units. */
    struct frontier frontier;

    size_t slabs_started;
    bool sizes_drift; /* Much is free in the slabs of classes that are no longer asked for. */
    struct bins mixed;
    struct bounds *unused_bounds;
    uint16_t donations_to_skip, donations_failed;
    uint32_t frees_to_gaps; /* Lately: see mixed_take_relief. */

    struct debt debt_of_slabs, debt_of_regions;

    struct medium medium;
    struct link *large;
    size_t large_offset; /* Of the last large block in its page. */

    struct link registered; /* Under the registry's lock. */
    struct forecaster forecaster;
    struct mark_budget mark_budget;
    size_t reported_idle; /* See arena_report_idle. */
    struct spare_runs spare_runs;
    struct slab_class classes[LAST_CLASS + 1];
    struct link *mixed_lists[MIXED_BINS];
    struct link *fit_lists[BIN_COUNT];
};

/* Threads that have no cache use this one too. It needs no registering. */
extern HIDDEN struct arena first_arena;

void arena_register(struct arena *arena, enum arena_role role);

/* Tells the page pool how much of the arena's memory is idle: all beyond twice what it has out. The
 * pool's budget allows for one arena's, but must not grow with the number of threads. It is called
 * with the arena's lock, after its holdings have changed. */
void arena_report_idle(struct arena *arena);

/* Calls `visit` with each arena locked, until it returns false. */
void arena_for_each(bool (*visit)(struct arena *arena, void *context), void *context);
void arena_at_fork(enum fork_step step);
/* In the child, whose own growth decides whether it gets huge pages. */
void arena_after_fork(void);

static inline void arena_lock(struct arena *arena) {
    lock_acquire_local(&arena->lock);
}

static inline void arena_unlock(struct arena *arena) {
    lock_release(&arena->lock);
}

/* Locks and returns the arena of a span that holds one of the caller's blocks. */
static inline struct arena *arena_lock_owner(struct span *span) {
    struct arena *arena = span->owner;
    arena_lock(arena);
    return arena;
}

static inline bool arena_admits(const struct arena *arena, size_t bytes) {
    return arena->role != ARENA_HEAP || bytes <= excess_over(arena->limit, arena->total.bytes);
}

static inline void arena_count_out(struct arena *arena, struct tally *tally, size_t bytes) {
    tally_add(tally, bytes);
    tally_add(&arena->total, bytes);
}

static inline size_t arena_out_without_large(const struct arena *arena) {
    return arena->total.bytes - arena->large_tally.bytes;
}

static inline void arena_note_growth(struct arena *arena) {
    arena->peak_without_large = max_size(arena->peak_without_large, arena_out_without_large(arena));
}

static inline void arena_count_back(struct arena *arena, struct tally *tally, size_t bytes) {
    ASSERT(bytes <= tally->bytes);
    tally->bytes -= bytes;
    arena->total.bytes -= bytes;
}
