#include "arena/medium.h"

#include "arena/chain.h"
#include "arena/tenancy.h"
#include "arena/units.h"
#include "base/os.h"
#include "pages/pages.h"

/* A region's tail is wasted, so regions grow with the arena. Fresh memory in small pages costs
 * nothing until it is used, so it comes in longer steps. */
#define GROW_LEAST (2 * (size_t)UNIT)
#define GROW_MOST (512 * KIB)
#define GROW_MOST_UNTOUCHED (4 * MIB)
/* Shorter free chunks stay, as the gaps that later requests fill: unless there are few blocks left
 * for them to lie between. */
#define RETURN_FROM FIT_LONG
#define RETURN_FROM_WHEN_EMPTY (2 * (size_t)UNIT)
/* An arena keeps free memory up to 1/n of what it has out, plus an allowance that it learns.
 * As it empties, that shrinks to its share of one allowance for each processor. */
#define FREE_SHARE 16
#define ALLOWANCE_MOST (2 * MIB)
#define ALLOWANCE_FOR_LONG_BLOCKS (4 * MIB)
/* Long blocks that replace each other at random leave up to 1/n of their room free. With less, the
 * regions would be cut up and the pieces faulted in again without end. */
#define LONG_SHARE 4
#define LEARNING_RATE 4

static bool is_unproven(const struct medium *medium) {
    return region_forecast_is_unproven(&medium->forecast);
}

static void count_unproven(struct medium *medium, ptrdiff_t bytes) {
    medium->unproven += (size_t)bytes;
    pages_count_unproven(bytes);
}

static void enrol_units(struct arena *arena, struct range range, bool starts_region) {
    chain_choose_secret();
    for (char *unit = range.start; unit < range_end(range); unit += UNIT) {
        struct span *span = map_span(unit);
        span->start = unit;
        span->starts_region = starts_region && unit == range.start;
        span->is_unproven = is_unproven(&arena->medium);
        store_relaxed(&span->owner, arena);
        list_push(&arena->medium.units, &span->link);
    }
    if (is_unproven(&arena->medium)) count_unproven(&arena->medium, (ptrdiff_t)range.bytes);
    tally_add(&arena->medium.held, range.bytes);
    map_set_kind(range.start, range.bytes / UNIT, KIND_MEDIUM);
}

/* Room for a whole number of such chunks, so that blocks of one size leave little tail. */
static size_t step_for(const struct medium *medium, size_t chunk, size_t most) {
    size_t ahead = most == GROW_MOST ? 0 : frontier_step_after(medium->held.bytes);
    size_t step =
        clamp_size(max_size(medium->held.bytes / 4, ahead), GROW_LEAST, max_size(most, 4 * chunk));
    return round_up(max_size(step / chunk, 1) * chunk + CHUNK_HEADER, UNIT);
}

static struct range take_fresh(struct arena *arena, size_t least, size_t chunk) {
    struct medium *medium = &arena->medium;
    struct range range;
    region_forecast_update(&medium->forecast);
    if (!is_unproven(medium)) {
        size_t most = step_for(medium, chunk, GROW_MOST);
        range = frontier_take(&arena->frontier, least, most, arena->total.bytes);
    } else {
        size_t most = step_for(medium, chunk, GROW_MOST_UNTOUCHED);
        range = pages_take((struct page_request){least, most, UNIT, PAGES_FRESH, true}, NULL);
    }
    if (!range.start) return range;
    region_forecast_note_fresh(&medium->forecast, range);
    medium->untouched =
        (struct range){range.start + CHUNK_MIN, range.bytes - CHUNK_MIN - CHUNK_HEADER};
    return range;
}

static size_t most_allowance(const struct medium *medium) {
    const struct tally *longs = &medium->long_tally;
    return ALLOWANCE_MOST + min_size(longs->peak, ALLOWANCE_FOR_LONG_BLOCKS) +
           longs->bytes / LONG_SHARE;
}

/* It may be asked about any unit, since only the holder of the arena's lock can make it so. */
static bool is_own_unit(const struct arena *arena, const char *unit) {
    return map_kind_acquire(unit) == KIND_MEDIUM && load_relaxed(&map_span(unit)->owner) == arena;
}

bool medium_grow(struct arena *arena, size_t size, size_t alignment) {
    struct medium *medium = &arena->medium;
    if (arena->spare_count > 2 + arena->units_in_use / 32) units_release_spare(arena);
    size_t chunk = fit_bytes_for(size, alignment), least = round_up(chunk + CHUNK_HEADER, UNIT);
    struct page_request cached = {least, step_for(medium, chunk, GROW_MOST), UNIT, PAGES_CACHED,
                                  is_unproven(medium)};
    struct range range = pages_have_cached(least) ? pages_take(cached, NULL) : (struct range){0};
    if (!range.start) range = take_fresh(arena, least, chunk);
    if (!range.start) return false;
    /* Gaps on two sides of a fence could never merge, and would pile up as the regions are cut. */
    struct joins joins = {is_own_unit(arena, range.start - UNIT),
                          is_own_unit(arena, range_end(range))};
    enrol_units(arena, range, !joins.previous);
    if (joins.next) map_span(range_end(range))->starts_region = false;
    fit_add_region(&medium->fit, range.start, range.bytes, joins);
    medium->has_grown = true;
    arena_note_growth(arena);
    arena_report_idle(arena);
    /* Having given memory away and now needing it, it learns to keep more. */
    if (load_relaxed(&page_hints.is_worker)) return true;
    size_t needed_again = min_size(range.bytes, medium->returned);
    medium->returned -= needed_again;
    medium->allowance =
        min_size(medium->allowance + LEARNING_RATE * needed_again, most_allowance(medium));
    medium->share = ALLOWANCE_MOST * os_processors() / tenancy_count();
    return true;
}

static NOINLINE bool return_units(struct medium *medium, struct chunk *free_chunk) {
    bool ends_region = chunk_is_fence(chunk_next(free_chunk));
    struct range range = {0};
    range.bytes = fit_cut_out(&medium->fit, free_chunk, UNIT, &range.start);
    if (!range.bytes) return false;
    if (!ends_region) map_span(range_end(range))->starts_region = true;
    if (range_end(range) + CHUNK_MIN > medium->untouched.start &&
        range.start <= range_end(medium->untouched))
        medium->untouched = (struct range){0};
    ptrdiff_t unproven = 0;
    for (char *unit = range.start; unit < range_end(range); unit += UNIT) {
        list_remove(&medium->units, &map_span(unit)->link);
        if (map_span(unit)->is_unproven) unproven += UNIT;
    }
    count_unproven(medium, -unproven);
    medium->held.bytes -= range.bytes;
    medium->returned += range.bytes;
    map_set_kind(range.start, range.bytes / UNIT, KIND_FREED);
    pages_give(range);
    return true;
}

/* Moves the start of the untouched memory past a block, and past the header and link that follow.
 * Returns how many of the block's first bytes lie before it. */
ALWAYS_INLINE size_t note_touched(struct medium *medium, char *block, size_t usable) {
    char *start = medium->untouched.start, *end = range_end(medium->untouched);
    char *touched = block + usable + CHUNK_MIN;
    if (likely(touched <= start || block - CHUNK_HEADER >= end)) return usable;
    medium->untouched = (struct range){touched, touched < end ? (size_t)(end - touched) : 0};
    if (block + usable > end) return usable;
    /* An aligned block may have had a link written at its start. */
    return min_size(max_size(excess_over((uintptr_t)start, (uintptr_t)block), GRAIN), usable);
}

/* A block of MEDIUM_MAX may have taken along a short remainder. */
static bool is_long(size_t usable) {
    return unlikely(usable > fit_most_usable(MEDIUM_MAX));
}

ALWAYS_INLINE void count_out(struct arena *arena, size_t usable) {
    arena_count_out(arena, &arena->medium.tally, usable);
    if (is_long(usable)) tally_add(&arena->medium.long_tally, usable);
}

ALWAYS_INLINE void count_back(struct arena *arena, size_t usable) {
    arena_count_back(arena, &arena->medium.tally, usable);
    if (is_long(usable)) arena->medium.long_tally.bytes -= usable;
}

void *medium_alloc(struct arena *arena, size_t size, size_t alignment, size_t *dirty) {
    struct medium *medium = &arena->medium;
    struct chunk *chunk = fit_alloc(&medium->fit, size, alignment);
    if (unlikely(!chunk)) return NULL;
    size_t usable = chunk_usable(chunk);
    *dirty = note_touched(medium, chunk_block(chunk), usable);
    if (unlikely(!arena_admits(arena, usable))) {
        fit_free(&medium->fit, chunk);
        return NULL;
    }
    chunk->state = arena->role == ARENA_HEAP ? CHUNK_UNCACHED : CHUNK_LIVE;
    region_forecast_note_block(&medium->forecast, usable, usable);
    count_out(arena, usable);
    return chunk_block(chunk);
}

static size_t allowed_free(const struct medium *medium) {
    return min_size(min_size(medium->allowance, most_allowance(medium)),
                    medium->share + medium->tally.bytes);
}

static bool has_too_much_free(const struct medium *medium) {
    return medium_resident_free(medium) >
           RETURN_FROM + allowed_free(medium) + medium->tally.bytes / FREE_SHARE;
}

/* Short gaps can't serve long blocks, so they don't use up the room that was learned for those. */
static struct chunk *next_to_return(const struct medium *medium) {
    const struct bins *bins = &medium->fit.bins;
    if (medium->fit.long_free_bytes > allowed_free(medium)) return chunk_of(bins_largest(bins));
    if (medium->tally.bytes >= medium->held.bytes / 4) return NULL;
    /* Past that bin, any chunk holds a whole unit besides the headers at its ends. */
    unsigned bin = bins_first_from(bins, bin_of(RETURN_FROM_WHEN_EMPTY / GRAIN) + 1);
    return bin < bin_of(RETURN_FROM / GRAIN) ? chunk_of(bins->lists[bin]) : NULL;
}

static NOINLINE void return_surplus(struct arena *arena, struct chunk *just_freed) {
    struct medium *medium = &arena->medium;
    size_t held = medium->held.bytes;
    /* A short region that is all free is no gap. */
    if (just_freed->starts_region && chunk_is_fence(chunk_next(just_freed)) &&
        chunk_bytes(just_freed) < RETURN_FROM)
        return_units(medium, just_freed);
    for (struct chunk *chunk; has_too_much_free(medium) && (chunk = next_to_return(medium));)
        if (!return_units(medium, chunk)) break;
    if (medium->held.bytes != held) arena_report_idle(arena);
}

void medium_free(struct arena *arena, void *block) {
    struct medium *medium = &arena->medium;
    count_back(arena, chunk_usable(chunk_of(block)));
    struct chunk *merged = fit_free(&medium->fit, chunk_of(block));
    if (unlikely(has_too_much_free(medium))) return_surplus(arena, merged);
}

bool medium_resize(struct arena *arena, void *block, size_t size) {
    struct medium *medium = &arena->medium;
    struct chunk *chunk = chunk_of(block);
    size_t before = chunk_usable(chunk);
    if (size > before && !arena_admits(arena, fit_most_usable(size) - before)) return false;
    if (!fit_resize(&medium->fit, chunk, size)) return false;
    note_touched(medium, block, chunk_usable(chunk));
    if (size > before) region_forecast_note_block(&medium->forecast, size, size - before);
    count_back(arena, before);
    count_out(arena, chunk_usable(chunk));
    return true;
}

bool medium_release_longest(struct arena *arena) {
    struct medium *medium = &arena->medium;
    if (medium_resident_free(medium) < RETURN_FROM) return false;
    struct chunk *longest = chunk_of(bins_largest(&medium->fit.bins));
    bool is_newest_end = (char *)chunk_next(longest) == range_end(medium->untouched);
    return chunk_bytes(longest) >= RETURN_FROM && !is_newest_end && return_units(medium, longest);
}

void medium_release_free(struct arena *arena) {
    struct medium *medium = &arena->medium;
    struct bins *bins = &medium->fit.bins;
    unsigned bin = bins_first_from(bins, bin_of((UNIT - CHUNK_HEADER) / GRAIN));
    for (; bin != BIN_NONE; bin = bins_first_from(bins, bin + 1)) {
        /* What a cut leaves joins the front of a list, behind this walk. */
        struct link *link = bins->lists[bin], *last = link->prev;
        for (bool done = false; !done;) {
            struct link *next = link->next;
            done = link == last;
            return_units(medium, chunk_of(link));
            link = next;
        }
    }
    medium->allowance = medium->returned = 0;
    arena_report_idle(arena);
}

static size_t hollow_out(struct chunk *chunk) {
    char *start = align_up((char *)(chunk + 1), os_page_size());
    char *end = align_down((char *)chunk_next(chunk), os_page_size());
    if (chunk->state == CHUNK_HOLLOW || start >= end) return 0;
    chunk->state = CHUNK_HOLLOW;
    return os_discard(start, (size_t)(end - start)) ? (size_t)(end - start) : 0;
}

size_t medium_discard_free_pages(struct arena *arena, struct debt *debt) {
    const struct bins *bins = &arena->medium.fit.bins;
    size_t released = 0, owed = debt->bytes;
    unsigned first = (unsigned)max_size(debt->list, bin_of((uint32_t)(os_page_size() / GRAIN)));
    for (debt->list = bins_first_from(bins, first); debt->list != BIN_NONE;
         debt->list = bins_first_from(bins, debt->list + 1)) {
        list_for_each(link, bins->lists[debt->list]) {
            if (!debt_is_payable(debt)) {
                /* The list is a ring: the next instalment starts here. */
                bins->lists[debt->list] = link;
                return released;
            }
            released += hollow_out(chunk_of(link));
            debt->bytes = excess_over(owed, released);
        }
    }
    *debt = (struct debt){0};
    return released;
}

void medium_release_all(struct arena *arena) {
    struct medium *medium = &arena->medium;
    bins_clear(&medium->fit.bins);
    pages_count_unproven(-(ptrdiff_t)medium->unproven);
    pages_give_units(&medium->units);
    arena_count_back(arena, &medium->tally, medium->tally.bytes);
    *medium = (struct medium){.fit.bins.lists = arena->fit_lists,
                              .tally.peak = medium->tally.peak,
                              .held.peak = medium->held.peak};
}
