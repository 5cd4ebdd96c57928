#include "pages/pages.h"

#include "base/os.h"
#include "pages/release.h"
#include "pages/retention.h"
#include "pages/space.h"

/* Each hole splits a mapping, and the kernel allows 65,530: only long runs are unmapped. */
#define UNMAP_FROM (16 * MIB)
#define UNMAP_ON_REQUEST_FROM (1 * MIB)
/* Growth is announced once it is this much, and 1/n of the heap. */
#define LEAST_GROWTH (1 * MIB)
#define GROWTH_SHARE 32
#define LONG_RUN (256 * KIB)
#define IDLE_ADDRESSES (32 * MIB)
/* No later call may come to pay a debt, so it stays within this much plus 1/n of the heap. */
#define LEAST_OWED (4 * MIB)
#define OWED_SHARE 32

/* Enough to get past a few locked pages, and little to lose if all of them are locked. */
enum { REFUSALS_IN_PASSING = 64, REFUSALS_ON_REQUEST = 1 << 16 };

struct page_hints page_hints;

static struct {
    struct lock lock;
    struct page_totals totals; /* `cached` and `mapped` are filled in on request. */
    struct retention retention;
    size_t stuck; /* Dirty bytes that the kernel would not take, so that we do not keep asking. */
    /* Unless 0, a release was cut short, that would have left this much resident. It is tested
     * without the lock. */
    _Atomic size_t ceiling;
    size_t unannounced_growth;
    /* In a child, what was filled at the last fork and has stayed in use, and its busy part. */
    size_t inherited, inherited_busy;
    _Atomic size_t unproven, idle; /* Changed without the lock. */
} pool;

void pages_count_unproven(ptrdiff_t bytes) {
    if (bytes) atomic_fetch_add_explicit(&pool.unproven, (size_t)bytes, memory_order_relaxed);
}

void pages_count_idle(ptrdiff_t bytes) {
    atomic_fetch_add_explicit(&pool.idle, (size_t)bytes, memory_order_relaxed);
}

/* The memory in use that is known to be resident, less what is left out and what was inherited. */
static size_t own_memory(size_t left_out, size_t *inherited) {
    size_t all = excess_over(pool.totals.in_use, load_relaxed(&pool.unproven) + left_out);
    if (*inherited > all) *inherited = all;
    return all - *inherited;
}

static size_t filled(void) {
    return own_memory(0, &pool.inherited);
}

/* Not `filled` less what is idle: a child would subtract its parent's idle memory twice. */
static size_t busy(void) {
    return own_memory(load_relaxed(&pool.idle), &pool.inherited_busy);
}

/* Every thread reads the hints' line, so it is written only for a change. */
static void set_hint(_Atomic bool *hint, bool value) {
    if (load_relaxed(hint) != value) store_relaxed(hint, value);
}

static void unlock_pool(void) {
    size_t longest = min_size(runs_largest(RUN_DIRTY).bytes, HUGE_PAGE);
    bool has_many_holes = runs_bytes(RUN_CLEAN) > pool.totals.in_use + 2 * HUGE_PAGE &&
                          runs_largest(RUN_CLEAN).bytes < 2 * HUGE_PAGE;
    if (load_relaxed(&page_hints.longest_cached) != longest)
        store_relaxed(&page_hints.longest_cached, longest);
    set_hint(&page_hints.has_many_holes, has_many_holes);
    set_hint(&page_hints.is_large, pool.totals.in_use >= LARGE_HEAP);
    lock_release(&pool.lock);
}

static size_t room_under_limit(void) {
    return pool.totals.limit ? excess_over(pool.totals.limit, pool.totals.in_use) : SIZE_MAX;
}

/* The last `optional` bytes are beyond what any bound asks for. */
static size_t release_down_to(size_t keep, size_t optional, size_t refusals) {
    /* A program that needs its memory back soon will need the addresses too. */
    size_t unmap_from = UNMAP_FROM + 4 * pool.retention.regret;
    size_t may_owe = min_size(optional + LEAST_OWED + filled() / OWED_SHARE,
                              excess_over(room_under_limit(), keep));
    struct release release =
        release_dirty((struct release_order){keep, may_owe, unmap_from, refusals}, &pool.lock);
    store_relaxed(&pool.ceiling, release.is_cut_short ? pool.totals.in_use + keep : 0);
    if (release.is_cut_short)
        pages_note_debt();
    else
        pool.stuck = excess_over(runs_bytes(RUN_DIRTY), keep);
    return release.bytes;
}

static size_t current_budget(void) {
    if (load_relaxed(&page_hints.is_worker)) return RETENTION_LEAST + busy() / 8;
    return retention_budget(&pool.retention, busy(), load_relaxed(&pool.unproven));
}

static void keep_within_budget(void) {
    size_t dirty = runs_bytes(RUN_DIRTY);
    pool.stuck = min_size(pool.stuck, dirty);
    if (dirty > RETENTION_LEAST + pool.stuck) {
        retention_fade(&pool.retention, os_milliseconds());
        size_t budget = current_budget();
        /* Going a little further makes each call worth its cost. */
        if (dirty > budget + pool.stuck) {
            size_t further = min_size(budget / 2, HUGE_PAGE);
            size_t released = release_down_to(budget - further, further, REFUSALS_IN_PASSING);
            pool.retention.released += released;
        }
    }
    pool.totals.peak_cached = max_size(pool.totals.peak_cached, runs_bytes(RUN_DIRTY));
}

static void announce_growth(size_t bytes) {
    pool.unannounced_growth += bytes;
    if (pool.unannounced_growth < max_size(LEAST_GROWTH, pool.totals.in_use / GROWTH_SHARE)) return;
    store_relaxed(&page_hints.growth, pool.unannounced_growth);
    pool.unannounced_growth = 0;
}

/* Fresh pages are about to be touched: release as many cached ones as would raise the peak. */
static void make_way_for_fresh(size_t bytes, bool is_unproven) {
    announce_growth(bytes);
    if (!pool.retention.released && !runs_bytes(RUN_DIRTY)) return;
    retention_fade(&pool.retention, os_milliseconds());
    retention_note_fresh(&pool.retention, bytes, !is_unproven);
    if (runs_bytes(RUN_DIRTY) >= bytes && filled() < pool.retention.peak_filled)
        retention_note_misfit(&pool.retention, bytes);
    size_t slack = retention_slack(&pool.retention);
    size_t keep = excess_over(pool.retention.peak_filled + slack, filled());
    /* How far unproven memory raises the peak is unknown, so it displaces its own size. A
     * long block could raise it far, so for that the known peak holds too. */
    size_t displaced = max_size(excess_over(runs_bytes(RUN_DIRTY), bytes), slack);
    if (is_unproven) keep = bytes < HUGE_PAGE ? displaced : min_size(keep, displaced);
    keep = min_size(keep, room_under_limit());
    if (runs_bytes(RUN_DIRTY) > keep + pool.stuck) {
        /* Short runs are not the gaps of large blocks, and more room would not make them longer. */
        bool has_long_runs = runs_largest(RUN_DIRTY).bytes >= LONG_RUN;
        size_t released = release_down_to(keep, 0, REFUSALS_IN_PASSING);
        if (has_long_runs) pool.retention.squeezed += released;
    }
}

static void note_taken(size_t bytes, size_t fresh, bool is_unproven) {
    struct page_totals *totals = &pool.totals;
    totals->visits++;
    totals->in_use += bytes;
    totals->peak_in_use = max_size(totals->peak_in_use, totals->in_use);
    if (!is_unproven) pool.retention.peak_filled = max_size(pool.retention.peak_filled, filled());
    if (load_relaxed(&page_hints.is_worker) && pool.retention.peak_filled > pool.inherited)
        store_relaxed(&page_hints.is_worker, false);
    if (fresh) make_way_for_fresh(fresh, is_unproven);
    totals->peak_resident = max_size(totals->peak_resident, totals->in_use + runs_bytes(RUN_DIRTY));
    totals->peak_mapped = max_size(totals->peak_mapped, space_mapped() + totals->direct);
}

static struct range take_from(enum run_state state, struct page_request request) {
    struct range run = runs_find(state, request.most, request.alignment);
    if (!run.start && request.least < request.most) {
        ASSERT(request.alignment == UNIT);
        run = runs_largest(state);
        if (run.bytes < request.least) return (struct range){0};
    }
    if (!run.start) return run;
    struct range part = {align_up(run.start, request.alignment), min_size(request.most, run.bytes)};
    runs_cut(run, part);
    return part;
}

static struct range take_mapped(struct page_request request, struct freshness *fresh) {
    struct range range = {0};
    if (request.source != PAGES_FRESH) range = take_from(RUN_DIRTY, request);
    if (range.start || request.source == PAGES_CACHED) return range;
    if (request.source == PAGES_MOSTLY_CACHED)
        return request.alignment == UNIT ? runs_cut_around_dirty(request.least, fresh) : range;
    range = take_from(RUN_CLEAN, request);
    if (range.start) freshness_add(fresh, range.start, range);
    return range;
}

struct range pages_take(struct page_request request, struct freshness *freshness) {
    bool may_map = request.source == PAGES_FRESH || request.source == PAGES_EITHER;
    struct range range = {0};
    struct freshness fresh = {0};
    lock_acquire(&pool.lock);
    /* Mapping drops the lock, and others may use up the room under the limit meanwhile. */
    while (request.least <= room_under_limit()) {
        if (request.most > room_under_limit() / 2) request.most = request.least;
        range = take_mapped(request, &fresh);
        if (range.start || !may_map || !space_grow(request.least, request.alignment, &pool.lock))
            break;
    }
    if (range.start) note_taken(range.bytes, fresh.bytes, request.is_unproven);
    unlock_pool();
    if (freshness) *freshness = fresh;
    return range;
}

size_t pages_take_units(size_t most, struct link **spans) {
    size_t taken = 0;
    lock_acquire(&pool.lock);
    if (most * UNIT > room_under_limit() / 2) most = room_under_limit() >= UNIT;
    while (taken < most && runs_bytes(RUN_DIRTY)) {
        struct page_request request = {UNIT, (most - taken) * UNIT, UNIT, PAGES_CACHED, false};
        struct range range = take_from(RUN_DIRTY, request);
        for (char *unit = range.start; unit < range_end(range); unit += UNIT, taken++) {
            map_span(unit)->start = unit;
            list_append(spans, &map_span(unit)->link);
        }
    }
    if (taken) note_taken(taken * UNIT, 0, false);
    unlock_pool();
    return taken;
}

static size_t free_at(struct range range, bool must_be_fresh) {
    return must_be_fresh ? runs_length_at(RUN_CLEAN, range.start)
                         : runs_free_from(range.start, range.bytes);
}

/* If so, the pool takes new addresses only when no free run will do. Buffers that grow and are
 * freed would otherwise add to them without end. */
static bool has_idle_addresses(void) {
    return runs_bytes(RUN_CLEAN) > IDLE_ADDRESSES + pool.totals.peak_in_use;
}

/* It maps the rest of a range that runs past the last mapping, and drops the lock for that. */
static bool make_free(struct range range, bool must_be_fresh) {
    size_t found = free_at(range, must_be_fresh);
    if (found < range.bytes && range.bytes <= room_under_limit() && !has_idle_addresses() &&
        space_extend(range.start + found, range.bytes - found, &pool.lock))
        found = free_at(range, must_be_fresh);
    return found >= range.bytes;
}

bool pages_take_at(char *start, struct page_request request, struct freshness *freshness) {
    struct range range = {start, request.least};
    struct freshness fresh = {0};
    lock_acquire(&pool.lock);
    bool is_free =
        make_free(range, request.source == PAGES_FRESH) && range.bytes <= room_under_limit();
    if (is_free) {
        runs_cut_from(range, &fresh);
        note_taken(range.bytes, fresh.bytes, request.is_unproven);
    }
    unlock_pool();
    if (freshness) *freshness = fresh;
    return is_free;
}

struct range pages_take_to_grow(struct range block, size_t bytes, size_t room) {
    struct range range = {0};
    if (!pages_have_cached(min_size(room, HUGE_PAGE))) return range;
    lock_acquire(&pool.lock);
    struct range run = runs_largest(RUN_DIRTY);
    bool is_served =
        block.start && block.bytes + runs_length_at(RUN_DIRTY, range_end(block)) >= bytes;
    if (!is_served && run.bytes >= room && bytes <= room_under_limit()) {
        range = (struct range){run.start, bytes};
        runs_cut(run, range);
        note_taken(bytes, 0, false);
    }
    unlock_pool();
    return range;
}

bool pages_take_beside(struct range before, struct range after) {
    size_t bytes = before.bytes + after.bytes;
    if (!bytes) return true;
    struct freshness fresh = {0};
    lock_acquire(&pool.lock);
    bool is_taken = make_free(after, false) && bytes <= room_under_limit() &&
                    (!before.bytes || runs_cut_before(before, &fresh));
    if (is_taken) {
        runs_cut_from(after, &fresh);
        note_taken(bytes, fresh.bytes, false);
    }
    unlock_pool();
    return is_taken;
}

static void add_free(enum run_state state, struct range range) {
    pool.totals.visits++;
    pool.totals.in_use -= range.bytes;
    runs_add(state, range);
}

static void give(struct range range, bool is_block) {
    lock_acquire(&pool.lock);
    if (is_block) retention_note_freed_block(&pool.retention, range.bytes);
    add_free(RUN_DIRTY, range);
    keep_within_budget();
    unlock_pool();
}

void pages_give(struct range range) {
    give(range, false);
}

void pages_give_block(struct range range) {
    give(range, true);
}

void pages_give_fresh(struct range range) {
    lock_acquire(&pool.lock);
    add_free(RUN_CLEAN, range);
    unlock_pool();
}

void pages_give_units(struct link **spans) {
    if (!*spans) return;
    lock_acquire(&pool.lock);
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
        add_free(RUN_DIRTY, range);
    }
    keep_within_budget();
    unlock_pool();
}

bool pages_have_room(size_t bytes) {
    lock_acquire(&pool.lock);
    bool has_room = bytes <= room_under_limit();
    lock_release(&pool.lock);
    return has_room;
}

bool pages_charge_direct(size_t bytes, bool may_refuse) {
    lock_acquire(&pool.lock);
    bool allowed = !may_refuse || bytes <= room_under_limit();
    if (allowed) {
        pool.totals.direct += bytes;
        note_taken(bytes, bytes, true);
    }
    unlock_pool();
    return allowed;
}

void pages_credit_direct(size_t bytes) {
    lock_acquire(&pool.lock);
    pool.totals.direct -= bytes;
    pool.totals.in_use -= bytes;
    keep_within_budget();
    unlock_pool();
}

void pages_became_direct(struct range units, bool is_locked) {
    lock_acquire(&pool.lock);
    pool.totals.direct += units.bytes;
    /* Short holes would cut the pool up. But under mlockall, what fills them is resident at once.
     */
    if (!is_locked && (units.bytes < UNMAP_FROM || !space_can_track_hole(units)))
        space_refill(units, &pool.lock);
    else
        space_forget(units);
    unlock_pool();
}

bool pages_adopt_direct(char *start, size_t bytes) {
    lock_acquire(&pool.lock);
    bool is_wanted = !has_idle_addresses();
    lock_release(&pool.lock);
    struct range units = is_wanted ? space_trim_to_units(start, bytes) : (struct range){0};
    if (!units.start) return false;
    lock_acquire(&pool.lock);
    space_adopt(units);
    pool.totals.direct -= bytes;
    pool.totals.in_use -= bytes;
    runs_add(RUN_DIRTY, units);
    keep_within_budget();
    unlock_pool();
    return true;
}

void pages_pay_debt(void) {
    if (!load_relaxed(&pool.ceiling)) return;
    lock_acquire(&pool.lock);
    size_t ceiling = load_relaxed(&pool.ceiling);
    if (ceiling)
        pool.retention.released += release_down_to(excess_over(ceiling, pool.totals.in_use),
                                                   runs_bytes(RUN_DIRTY), REFUSALS_IN_PASSING);
    unlock_pool();
}

bool pages_release_cached(bool needs_addresses) {
    lock_acquire(&pool.lock);
    size_t released = release_down_to(0, 0, REFUSALS_ON_REQUEST);
    /* What is still dirty is locked, and only unmapping frees it. */
    release_addresses(RUN_DIRTY, UNMAP_ON_REQUEST_FROM, true, &pool.lock);
    release_addresses(RUN_CLEAN, UNMAP_ON_REQUEST_FROM, needs_addresses, &pool.lock);
    unlock_pool();
    return released > 0;
}

void pages_set_limit(size_t bytes) {
    lock_acquire(&pool.lock);
    pool.totals.limit = bytes;
    store_relaxed(&page_hints.is_limited, bytes != 0);
    unlock_pool();
}

struct page_totals pages_totals(void) {
    lock_acquire(&pool.lock);
    struct page_totals totals = pool.totals;
    totals.cached = runs_bytes(RUN_DIRTY);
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

void pages_after_fork(void) {
    size_t own = filled(), own_busy = busy();
    pool.inherited += own;
    pool.inherited_busy += own_busy;
    pool.retention = (struct retention){0};
    store_relaxed(&page_hints.is_worker, true);
}

void pages_at_fork(enum fork_step step) {
    lock_at_fork(&pool.lock, step);
}
