#include "arena/block.h"

#include "arena/giving.h"
#include "arena/large.h"
#include "arena/lending.h"
#include "arena/medium.h"
#include "arena/small.h"
#include "arena/sparse.h"
#include "arena/units.h"
#include "base/sparing.h"
#include "pages/pages.h"

/* Free room between live blocks is left alone up to this much in all arenas together. */
#define LEAST_WASTE (1 * MIB)

enum { FITTED_FOR_EACH_RUN = 32 };

size_t block_most_usable(size_t size, size_t alignment) {
    size_t size_class = block_class(size, alignment);
    if (size_class) return class_size(size_class);
    return block_is_large(size, alignment) ? round_up(size, UNIT) : fit_most_usable(size);
}

static void *take_medium(struct arena *arena, struct order order, size_t *dirty) {
    void *block = medium_alloc(arena, order.size, order.alignment, dirty);
    /* A chunk that fits, and was not handed out, is past a heap's limit. */
    if (likely(block) || !arena_admits(arena, order.size) ||
        fit_has_room(&arena->medium.fit, order.size, order.alignment))
        return block;
    if (!order.stays_home) block = lending_take_medium(arena, order.size, order.alignment, dirty);
    if (block) return block;
    /* The gaps in slabs come before fresh memory, or at least when there is none. */
    bool suits_a_gap = !order.needs_header && order.size <= UNIT;
    if (suits_a_gap && (arena->sizes_drift || !pages_have_cached(2 * UNIT)) &&
        !mixed_take_relief(arena))
        block = small_take_mixed(arena, order.size, order.alignment, false);
    if (!block && medium_grow(arena, order.size, order.alignment))
        block = medium_alloc(arena, order.size, order.alignment, dirty);
    if (!block && suits_a_gap) block = small_take_mixed(arena, order.size, order.alignment, false);
    return block;
}

static bool may_be_fitted(struct arena *arena, struct order order) {
    if (order.size <= MEDIUM_MAX || order.size > FITTED_MAX || order.alignment > CACHE_LINE ||
        arena->role == ARENA_HEAP)
        return false;
    /* Only runs are watched. While regions seem unfilled, a few blocks test the forecast again. */
    return arena->medium.forecast.trust >= 0 ||
           ++arena->medium.fitted_in_doubt % FITTED_FOR_EACH_RUN;
}

void *block_alloc_and_unlock(struct arena *arena, struct order order) {
    size_t dirty = order.size;
    void *block;
    if (likely(block_is_medium(order.size, order.alignment))) {
        block = take_medium(arena, order, &dirty);
    } else if (block_fits_a_unit(order.size, order.alignment) && !order.needs_header) {
        block = small_take_mixed(arena, order.size, order.alignment, true);
    } else {
        size_t size = max_size(order.size, 1);
        struct forecast forecast = forecast_for(arena, size);
        /* One that is barely used would touch other pages of its region each time. */
        if (!forecast.is_certain || !may_be_fitted(arena, order))
            return large_alloc_and_unlock(arena, size, forecast, order.alignment, order.zero);
        block = take_medium(arena, order, &dirty);
    }
    arena_unlock(arena);
    if (block && order.zero) zero_dirty_pages(block, min_size(dirty, order.size));
    return block;
}

void block_release_free(struct arena *arena) {
    give_inbox_if_any(arena);
    units_release_spare(arena);
    medium_release_free(arena);
    spare_runs_release(&arena->spare_runs);
    frontier_retire(&arena->frontier);
    frontier_retire_shared();
    arena_report_idle(arena);
}

static size_t freed_in(struct tally *tally, bool forgets) {
    size_t freed = tally->peak_since_trim - tally->bytes;
    if (freed && forgets) tally->peak_since_trim = tally->bytes;
    return freed;
}

static size_t add_up_freed(struct arena *arena, bool forgets) {
    size_t freed = freed_in(&arena->medium.tally, forgets) + freed_in(&arena->large_tally, forgets);
    for (size_t i = 0; i <= LAST_CLASS; i++) freed += freed_in(&arena->classes[i].tally, forgets);
    return freed;
}

size_t block_freed_since_trim(struct arena *arena) {
    give_inbox_if_any(arena);
    return add_up_freed(arena, false);
}

bool block_trim(struct arena *arena) {
    block_release_free(arena);
    add_up_freed(arena, true);
    arena->peak_without_large = 0;
    return sparse_discard_free_pages(arena, 0, &(struct debt){SIZE_MAX, 0}) +
           medium_discard_free_pages(arena, &(struct debt){SIZE_MAX, 0});
}

void block_pay_debt(struct arena *arena) {
    struct debt *regions = &arena->debt_of_regions, *slabs = &arena->debt_of_slabs;
    if (debt_is_payable(regions)) medium_discard_free_pages(arena, regions);
    if (debt_is_payable(slabs)) sparse_discard_free_pages(arena, UNIT / 2, slabs);
    if (regions->bytes || slabs->bytes) pages_note_debt();
}

void block_tidy(struct arena *arena, struct tidying tidying) {
    struct medium *medium = &arena->medium;
    give_inbox_if_any(arena);
    bool is_vacant = !load_relaxed(&arena->tenants);
    bool is_idle = is_vacant || (tidying.trusts_idleness && !arena->is_active);
    arena->is_active = false;
    size_t tolerated = LEAST_WASTE / tidying.arenas, medium_free = medium_resident_free(medium);
    if (is_idle && (size_t)arena->spare_count * UNIT > tolerated) units_release_spare(arena);
    if (!arena->spare_runs.is_wanted && (is_vacant || tidying.trusts_idleness))
        spare_runs_release(&arena->spare_runs);
    arena->spare_runs.is_wanted = false;
    if (is_idle) frontier_retire_huge(&arena->frontier);
    /* Regions that are growing will fill their own gaps. Others hold memory that only the kernel
     * can pass on to the sizes now in demand. */
    if (!medium->has_grown && (is_idle || tidying.trusts_idleness) &&
        medium_free > tolerated + medium->held.bytes / 4) {
        medium_release_free(arena);
        arena->debt_of_regions = (struct debt){arena->debt_of_regions.bytes + tidying.growth, 0};
    }
    medium->has_grown = false;
    if (sparse_free_bytes(arena) > tolerated + arena->units_in_use * UNIT / 3)
        arena->debt_of_slabs = (struct debt){arena->debt_of_slabs.bytes + tidying.growth, 0};
    block_pay_debt(arena);
}

void block_release_all(struct arena *arena) {
    while (arena->large) large_free(span_of_link(arena->large));
    arena_lock(arena);
    mixed_release_all(arena);
    slab_release_all(arena);
    medium_release_all(arena);
    frontier_retire(&arena->frontier);
    arena->frontier.handed_out = 0;
    arena->forecaster = (struct forecaster){0};
    arena->mark_budget = (struct mark_budget){0};
    arena_unlock(arena);
}
