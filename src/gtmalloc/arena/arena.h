/* An arena owns slabs, medium regions and large blocks, all under one lock.
 *
 * Each busy thread has one, which others lock only to return its blocks; so memory never waits for
 * a sleeping thread. Threads without a cache share one, and each gt_heap is one.
 */
#pragma once

#include "arena/fit.h"
#include "base/lock.h"
#include "pages/map.h"

enum arena_role { ARENA_THREAD, ARENA_SHARED, ARENA_HEAP };

struct tally {
    size_t bytes, peak;
};

static inline void tally_add(struct tally *tally, size_t bytes) {
    tally->bytes += bytes;
    tally->peak = max_size(tally->peak, tally->bytes);
}

struct slab_class {
    struct link *slabs[SLAB_STATES];
    struct span *carving; /* The one that still has untouched blocks, if any. */
    struct tally tally, held;
};

/* The caller zeroes one and registers it. It then lasts as long as the process. */
struct arena {
    struct lock lock;
    enum arena_role role;
    size_t limit; /* Heaps only: the most that total.bytes may be. */
    /* Usable bytes that are out, with the program or in threads' caches. */
    struct tally total, medium_tally, large_tally;

    /* Empty slabs, kept so that a thread in steady state need not visit the page pool. */
    struct link *spare;
    uint32_t spare_count, spare_limit;
    bool spare_overflowed;

    struct fit fit;
    struct link *medium_units;
    struct tally medium_held;
    size_t medium_allowance; /* Free medium bytes that it may keep. */
    size_t medium_returned;  /* Bytes given to the pool since it last grew. */
    char *medium_end;        /* The end of the newest region, while that is still one. */

    struct link *large;

    struct link registered; /* Under the registry's lock. */
    struct slab_class classes[LAST_CLASS + 1];
    struct link *fit_lists[BIN_COUNT];
};

extern HIDDEN struct arena shared_arena;

/* The one that this thread allocates from, if it has one. */
extern HIDDEN THREAD_LOCAL struct arena *own_arena;
/* How many have ARENA_THREAD. Written under the registry's lock, and read as a hint. */
extern HIDDEN _Atomic size_t thread_arena_count;

static inline bool arena_is_another_threads(const struct arena *arena) {
    return arena != own_arena && arena->role == ARENA_THREAD;
}

/* What an arena may keep free of an amount that it has learned to need. When the frees come from
 * other threads, all arenas share one such amount: producers take turns, and each would otherwise
 * sit on its own peak while it sleeps. */
static inline size_t arena_may_keep(const struct arena *arena, size_t learned) {
    if (!arena_is_another_threads(arena)) return learned;
    return learned >> log2_floor(load_relaxed(&thread_arena_count));
}

void arena_register(struct arena *arena, enum arena_role role);

/* Calls `visit` with each arena locked, until it returns false. */
void arena_for_each(bool (*visit)(struct arena *arena, void *context), void *context);
void arena_at_fork(enum fork_step step);

/* Locks and returns the arena of a span that holds one of the caller's blocks. */
static inline struct arena *arena_lock_owner(struct span *span) {
    struct arena *arena = span->owner;
    lock_acquire(&arena->lock);
    return arena;
}

static inline bool arena_admits(const struct arena *arena, size_t bytes) {
    return arena->role != ARENA_HEAP || bytes <= excess_over(arena->limit, arena->total.bytes);
}

static inline void arena_count_out(struct arena *arena, struct tally *tally, size_t bytes) {
    tally_add(tally, bytes);
    tally_add(&arena->total, bytes);
}

static inline void arena_count_back(struct arena *arena, struct tally *tally, size_t bytes) {
    tally->bytes -= bytes;
    arena->total.bytes -= bytes;
}
