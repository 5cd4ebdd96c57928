/* The one pool of units that every arena draws on. It gives memory back to the kernel, and keeps
 * the process under its limit. No system call is made under its lock. */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

/* Cached units have been used, and may be resident. Fresh ones read as zeros and cost nothing. */
enum page_source {
    PAGES_CACHED,
    PAGES_FRESH,
    PAGES_EITHER,        /* All cached if possible, and otherwise all fresh. */
    PAGES_MOSTLY_CACHED, /* Fresh units may make up a part of it. */
};

struct page_request {
    size_t least, most; /* Bytes, in whole units. */
    size_t alignment;   /* At least UNIT. */
    enum page_source source;
    bool is_unproven; /* Nothing shows yet that it will be filled. */
};

/* An empty range when the source has none, or the kernel or the limit refuses. Unless it is NULL,
 * *freshness is set to which of the range is fresh. */
struct range pages_take(struct page_request request, struct freshness *freshness);
/* Adds up to `most` cached units, wherever they lie, to a list of spans. Returns how many. */
size_t pages_take_units(size_t most, struct link **spans);
/* Takes the least of the request from `start`, which follows a unit that the caller holds. */
bool pages_take_at(char *start, struct page_request request, struct freshness *freshness);
/* A new place for a block that is growing to `bytes`: the front of the longest cached run, if that
 * is `room` long and too few cached units follow the block. A direct mapping has no `start`. */
struct range pages_take_to_grow(struct range block, size_t bytes, size_t room);
/* Takes both or neither of two ranges, cached or fresh, that lie just before and after units that
 * the caller holds. Either may be empty. */
bool pages_take_beside(struct range before, struct range after);
/* The caller has already marked its units as KIND_FREED. */
void pages_give(struct range range);
/* Likewise, for the run of one large block. */
void pages_give_block(struct range range);
/* For units that have not been touched since they were taken fresh. */
void pages_give_fresh(struct range range);
/* Marks and gives each unit of a list of spans, and empties the list. */
void pages_give_units(struct link **spans);

/* A partly used huge page wastes 1 MiB on average, which a smaller heap would notice. */
#define LARGE_HEAP (12 * MIB)

/* What can be known of the pool without its lock. A stale value costs only time or memory. */
extern HIDDEN struct page_hints {
    _Alignas(CACHE_LINE) _Atomic size_t longest_cached; /* Up to a huge page. */
    /* The fresh bytes taken since it was last cleared, once they are enough to matter; else 0. */
    _Atomic size_t growth;
    /* This is a forked child that has filled less than it inherited. It likely has many siblings,
     * whose free memory adds up, so nothing learns to keep more. */
    _Atomic bool is_worker;
    _Atomic bool has_debt; /* The pool or an arena has: see base/instalment.h. */
    _Atomic bool is_limited;
    _Atomic bool is_large;       /* LARGE_HEAP is in use. */
    _Atomic bool has_many_holes; /* Short fresh runs should be used up before more is mapped. */
} page_hints;

static inline bool pages_have_cached(size_t bytes) {
    return load_relaxed(&page_hints.longest_cached) >= bytes;
}

static inline void pages_note_debt(void) {
    /* Whoever clears it must see the debt. */
    atomic_store_explicit(&page_hints.has_debt, true, memory_order_release);
}

/* Goes on with a release that was cut short. */
void pages_pay_debt(void);

/* Memory that may be barely used earns little room for cached pages. Its taker counts it once it
 * has it, and its giver takes it off the count first. */
void pages_count_unproven(ptrdiff_t bytes);
/* Memory that was taken, and that holds no blocks, earns none. The count may lag a little. */
void pages_count_idle(ptrdiff_t bytes);

/* Direct mappings count towards the limit and the peak like the pool's own memory. */
bool pages_have_room(size_t bytes);
bool pages_charge_direct(size_t bytes, bool may_refuse);
void pages_credit_direct(size_t bytes);
/* Units that were in use have been moved into a direct mapping, which may be locked in memory. */
void pages_became_direct(struct range units, bool is_locked);
/* Takes a freed direct mapping into the pool as cached memory, if that is worth it. */
bool pages_adopt_direct(char *start, size_t bytes);

/* Gives all cached pages back to the kernel, and long runs of free addresses: all such runs if
 * the caller `needs_addresses`. Returns whether there were such pages. */
bool pages_release_cached(bool needs_addresses);

/* 0 for none. */
void pages_set_limit(size_t bytes);

struct page_totals {
    size_t in_use, cached, mapped, direct, limit;
    size_t peak_in_use, peak_resident, peak_cached, peak_mapped;
    uint64_t visits; /* Takes and gives so far: it stands still while the program is idle. */
};
struct page_totals pages_totals(void);

const char *pages_verify(void);
void pages_at_fork(enum fork_step step);
/* In the child, which keeps free memory in proportion to its own needs and not its parent's. */
void pages_after_fork(void);
