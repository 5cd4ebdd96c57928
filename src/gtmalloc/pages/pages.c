#include "pages/pages.h"

#include "base/os.h"
#include "pages/frontier.h"
#include "pages/retention.h"
#include "pages/space.h"

/* Each hole splits a mapping, and the kernel allows 65,530: only long runs are unmapped, unless
 * memory has run out. */
#define UNMAP_FROM (128 * MIB)
#define UNMAP_WHEN_SHORT_FROM (1 * MIB)

static struct {
    struct lock lock;
    struct page_totals totals; /* `cached` and `mapped` are filled in on request. */
    struct retention retention;
    size_t stuck; /* Dirty bytes that the kernel would not take, so that we do not keep asking. */
} pool;

static size_t cached_bytes(void) {
    return runs_bytes(RUN_DIRTY) + frontier_resident();
}

/* What to release of a dirty run: its end, since runs are used from the front, and whole huge pages
 * where it has some, since releasing part of one splits it. */
static struct range part_to_release(struct range run, size_t wanted) {
    size_t step = HUGE_PAGE;
    if (wanted < HUGE_PAGE / 2 || align_up(run.start, step) + step > range_end(run))
        step = max_size(UNIT, os_page_size());
    char *first = align_up(run.start, step), *end = align_down(range_end(run), step);
    if (first >= end) return (struct range){0};
    size_t bytes = min_size((size_t)(end - first), round_up(wanted, step));
    return (struct range){end - bytes, bytes};
}

/* Releases dirty runs, the longest first, until at most `keep` bytes are left. The lock is dropped
 * round each system call, while the part belongs to no set. Returns the bytes released. */
static size_t release_down_to(size_t keep) {
    size_t released = 0;
    bool works = runs_bytes(RUN_DIRTY) > keep && os_discard_works();
    while (works && runs_bytes(RUN_DIRTY) > keep) {
        struct range run = runs_largest(RUN_DIRTY);
        struct range part = part_to_release(run, runs_bytes(RUN_DIRTY) - keep);
        if (!part.start) break;
        runs_cut(run, part);
        lock_release(&pool.lock);
        works = os_discard(part.start, part.bytes);
        lock_acquire(&pool.lock);
        run = runs_add(works ? RUN_CLEAN : RUN_DIRTY, part);
        if (!works) break;
        released += part.bytes;
        if (run.bytes >= UNMAP_FROM) space_shrink(run);
    }
    pool.stuck = excess_over(runs_bytes(RUN_DIRTY), keep);
    return released;
}

static void keep_within_budget(void) {
    size_t dirty = runs_bytes(RUN_DIRTY);
    pool.stuck = min_size(pool.stuck, dirty);
    if (dirty > RETENTION_BASE + pool.stuck) {
        retention_fade(&pool.retention, os_milliseconds());
        size_t budget =
            retention_budget(&pool.retention, pool.totals.in_use, pool.totals.peak_in_use);
        /* Going a little further makes each call worth its cost. */
        if (dirty > budget + pool.stuck) {
            size_t released = release_down_to(budget - HUGE_PAGE);
            pool.retention.released += released;
        }
    }
    pool.totals.peak_cached = max_size(pool.totals.peak_cached, cached_bytes());
}

/* Fresh pages are about to be touched: release as many cached ones as would raise the peak. */
static void make_way_for_fresh(size_t bytes) {
    retention_fade(&pool.retention, os_milliseconds());
    retention_note_fresh(&pool.retention, bytes);
    size_t ceiling = retention_ceiling(&pool.retention, pool.totals.peak_in_use);
    if (pool.totals.limit) ceiling = min_size(ceiling, pool.totals.limit);
    /* Pages that were faulted in ahead count towards the limit too. */
    if (pool.totals.limit && pool.totals.in_use + cached_bytes() > pool.totals.limit)
        frontier_retire();
    size_t keep = excess_over(ceiling, pool.totals.in_use);
    if (runs_bytes(RUN_DIRTY) > keep + pool.stuck) {
        size_t released = release_down_to(keep);
        pool.retention.squeezed += released;
    }
}

static size_t room_under_limit(void) {
    return pool.totals.limit ? excess_over(pool.totals.limit, pool.totals.in_use) : SIZE_MAX;
}

static void note_taken(size_t bytes, size_t fresh) {
    struct page_totals *totals = &pool.totals;
    totals->visits++;
    totals->in_use += bytes;
    totals->peak_in_use = max_size(totals->peak_in_use, totals->in_use);
    if (fresh) make_way_for_fresh(fresh);
    totals->peak_resident = max_size(totals->peak_resident, totals->in_use + cached_bytes());
    totals->peak_mapped = max_size(totals->peak_mapped, space_mapped() + totals->direct);
}

static struct range take_from(enum run_state state, struct page_request request) {
    struct range run = runs_find(state, request.most, request.alignment);
    if (!run.start && request.least < request.most) {
        run = runs_largest(state);
        if (run.bytes < request.least) return (struct range){0};
    }
    if (!run.start) return run;
    struct range part = {align_up(run.start, request.alignment), min_size(request.most, run.bytes)};
    runs_cut(run, part);
    return part;
}

/* For a request that no dirty run can serve alone. Sets *fresh to the bytes that are zeros. */
static struct range take_fresh(struct page_request request, size_t *fresh) {
    struct range range = {0};
    if (request.use == PAGES_DENSE && room_under_limit() > 2 * HUGE_PAGE) {
        range = frontier_take(request.least, request.most, pool.totals.in_use, &pool.lock);
    } else if (request.alignment == UNIT) {
        range = (struct range){runs_find_around_dirty(request.least), request.least};
        if (range.start) {
            *fresh = runs_cut_from(range);
            return range;
        }
    }
    if (!range.start) range = take_from(RUN_CLEAN, request);
    if (!range.start && space_grow(request.least, request.alignment))
        range = take_from(RUN_CLEAN, request);
    *fresh = range.bytes;
    return range;
}

struct range pages_take(struct page_request request, size_t *fresh_bytes) {
    struct range range = {0};
    size_t fresh = 0;
    lock_acquire(&pool.lock);
    if (request.most > room_under_limit()) request.most = request.least;
    if (request.least <= room_under_limit()) {
        range = take_from(RUN_DIRTY, request);
        if (!range.start && request.use != PAGES_CACHED) range = take_fresh(request, &fresh);
    }
    /* The frontier drops the lock to fault a huge page in, and others may have used the room. */
    if (unlikely(range.bytes > room_under_limit())) {
        runs_add(RUN_DIRTY, range);
        range = (struct range){0};
    }
    if (range.start) note_taken(range.bytes, fresh);
    lock_release(&pool.lock);
    if (fresh_bytes) *fresh_bytes = fresh;
    return range;
}

bool pages_take_at(struct range range) {
    lock_acquire(&pool.lock);
    bool is_free = range.bytes <= room_under_limit() &&
                   runs_free_from(range.start, range.bytes) >= range.bytes;
    if (is_free) note_taken(range.bytes, runs_cut_from(range));
    lock_release(&pool.lock);
    return is_free;
}

void pages_give(struct range range) {
    lock_acquire(&pool.lock);
    pool.totals.visits++;
    pool.totals.in_use -= range.bytes;
    runs_add(RUN_DIRTY, range);
    keep_within_budget();
    lock_release(&pool.lock);
}

void pages_give_units(struct link **spans) {
    while (*spans) {
        struct range range = {span_of_link(*spans)->start, 0};
        /* Units that were taken in turn are mostly neighbours, and go back as one range. */
        while (*spans) {
            char *unit = span_of_link(*spans)->start;
            if (unit == range.start - UNIT)
                range.start = unit;
            else if (unit != range_end(range))
                break;
            range.bytes += UNIT;
            list_remove(spans, *spans);
        }
        map_set_kind(range.start, range.bytes / UNIT, KIND_FREED);
        pages_give(range);
    }
}

bool pages_charge_direct(size_t bytes) {
    lock_acquire(&pool.lock);
    bool allowed = bytes <= room_under_limit();
    if (allowed) {
        pool.totals.direct += bytes;
        note_taken(bytes, bytes);
    }
    lock_release(&pool.lock);
    return allowed;
}

void pages_credit_direct(size_t bytes) {
    lock_acquire(&pool.lock);
    pool.totals.direct -= bytes;
    pool.totals.in_use -= bytes;
    keep_within_budget();
    lock_release(&pool.lock);
}

void pages_became_direct(size_t bytes) {
    lock_acquire(&pool.lock);
    space_forget(bytes);
    pool.totals.direct += bytes;
    lock_release(&pool.lock);
}

bool pages_adopt_direct(char *start, size_t bytes) {
    lock_acquire(&pool.lock);
    struct range units = space_adopt(start, bytes);
    if (units.start) {
        pool.totals.direct -= bytes;
        pool.totals.in_use -= bytes;
        runs_add(RUN_DIRTY, units);
        keep_within_budget();
    }
    lock_release(&pool.lock);
    return units.start != NULL;
}

bool pages_release_cached(void) {
    lock_acquire(&pool.lock);
    frontier_retire();
    size_t released = release_down_to(0);
    lock_release(&pool.lock);
    return released > 0;
}

void pages_release_space(void) {
    pages_release_cached();
    lock_acquire(&pool.lock);
    for (enum run_state state = RUN_DIRTY; state <= RUN_CLEAN; state++) {
        size_t before = SIZE_MAX;
        while (space_mapped() < before && runs_largest(state).bytes >= UNMAP_WHEN_SHORT_FROM) {
            before = space_mapped();
            space_shrink(runs_largest(state));
        }
    }
    lock_release(&pool.lock);
}

void pages_set_limit(size_t bytes) {
    lock_acquire(&pool.lock);
    pool.totals.limit = bytes;
    lock_release(&pool.lock);
}

struct page_totals pages_totals(void) {
    lock_acquire(&pool.lock);
    struct page_totals totals = pool.totals;
    totals.cached = cached_bytes();
    totals.mapped = space_mapped() + totals.direct;
    lock_release(&pool.lock);
    return totals;
}

const char *pages_verify(void) {
    lock_acquire(&pool.lock);
    const char *fault = runs_verify();
    size_t accounted = pool.totals.in_use + runs_bytes(RUN_DIRTY) + runs_bytes(RUN_CLEAN);
    if (!fault && accounted > space_mapped() + pool.totals.direct)
        fault = "more pages are accounted for than are mapped";
    lock_release(&pool.lock);
    return fault;
}

void pages_at_fork(enum fork_step step) {
    lock_at_fork(&pool.lock, step);
}
