#include "arena/large.h"

#include "arena/direct.h"
#include "arena/huge_blocks.h"
#include "base/os.h"
#include "base/sparing.h"
#include "base/text.h"
#include "pages/pages.h"

#include <string.h>

/* Smaller blocks are copied, which costs less than a mapping of their own. */
#define REMAP_FROM (1 * MIB)

static struct span *span_for_run(struct range run) {
    if (!run.start) return NULL;
    struct span *span = map_span(run.start);
    span->start = run.start;
    span->large = (struct large){.bytes = run.bytes};
    map_set_kind(run.start, 1, KIND_LARGE);
    return span;
}

static void discard_span(struct span *span) {
    huge_block_forbid(span);
    if (span->large.is_direct) {
        direct_delete(span);
        return;
    }
    map_set_kind(span->start, 1, KIND_FREED);
    pages_give_block((struct range){span->start, span->large.bytes});
}

static void enrol(struct arena *arena, struct span *span) {
    store_relaxed(&span->owner, arena);
    list_append(&arena->large, &span->link);
    arena_count_out(arena, &arena->large_tally, large_usable(span));
}

/* A block that is in no list is its holder's alone, so system calls on it need no lock. */
static void strike_off(struct arena *arena, struct span *span) {
    forecast_note_end(arena, span);
    list_remove(&arena->large, &span->link);
    arena_count_back(arena, &arena->large_tally, large_usable(span));
}

static ptrdiff_t unproven_bytes(const struct span *span) {
    return span->large.is_unproven ? (ptrdiff_t)span->large.bytes : 0;
}

/* Arrays that start at one offset in their pages evict each other from the processor's cache when
 * they are read in step, so each block starts on another line. A heap's do not: its limit counts
 * whole units. */
static size_t next_offset(struct arena *arena, size_t alignment) {
    enum { STRIDE = 5 * CACHE_LINE }; /* An odd number of lines, so that all come in turn. */
    if (arena->role == ARENA_HEAP || alignment >= SMALL_PAGE) return 0;
    arena->large_offset = (arena->large_offset + STRIDE) % SMALL_PAGE;
    return arena->large_offset & ~(alignment - 1);
}

static struct range take_run(struct arena *arena, struct page_request request, bool will_be_filled,
                             bool zero, size_t *fresh) {
    struct range run = {0};
    /* A zeroed block would have to read its fresh pages. */
    request.source = zero ? PAGES_CACHED : PAGES_MOSTLY_CACHED;
    if (pages_have_cached(min_size(request.least / 4, HUGE_PAGE))) run = pages_take(request, fresh);
    if (run.start && will_be_filled && run.bytes >= HUGE_PAGE && *fresh >= HUGE_PAGE / 4)
        frontier_complete_huge_page(run);
    if (run.start) return run;
    *fresh = request.least;
    /* While short cached runs lie unused, the rest of a new huge page would only add to them. */
    bool suits_frontier = request.least >= HUGE_PAGE ||
                          request.least <= frontier_resident_bytes(&arena->frontier) ||
                          !pages_have_cached(request.least / 2);
    if (will_be_filled && request.alignment == UNIT && suits_frontier)
        return frontier_take(&arena->frontier, request.least, request.least, arena->total.bytes);
    request.source = PAGES_FRESH;
    return pages_take(request, NULL);
}

void *large_alloc_and_unlock(struct arena *arena, size_t size, struct forecast forecast,
                             size_t alignment, bool zero) {
    size_t offset = next_offset(arena, alignment), rounded = round_up(size, UNIT);
    /* The offset may take one more unit, which is all but untouched, yet counts towards a limit. */
    if (size + offset > rounded && load_relaxed(&page_hints.is_limited)) offset = 0;
    size_t bytes = round_up(size + offset, UNIT);
    size_t fresh = bytes;
    struct range spare = {0};
    struct span *span;
    bool is_unproven = !forecast.is_proven, is_all_huge = forecast.huge_bytes == size;
    if (is_unproven && alignment <= UNIT) spare = spare_runs_take(&arena->spare_runs, bytes);
    if (spare.start) {
        span = span_for_run(spare);
        fresh = 0;
    } else if (size > LARGEST_KEPT || alignment > HUGE_PAGE) {
        span = direct_new(size + offset, alignment);
    } else {
        struct page_request request = {bytes, bytes, max_size(alignment, UNIT), PAGES_EITHER,
                                       is_unproven};
        bool is_dense = is_all_huge && (size > FITTED_MAX || bytes == size || !forecast.is_certain);
        span = span_for_run(take_run(arena, request, is_dense, zero, &fresh));
    }
    bool is_admitted = span && arena_admits(arena, span->large.bytes);
    if (is_admitted) {
        span->large.offset = (uint16_t)offset;
        size_t extra = min_size(excess_over(span->large.bytes, rounded), UNIT);
        span->large.overhead = (uint16_t)max_size(offset, extra);
        span->large.is_unproven = is_unproven;
        if (!spare.start) pages_count_unproven(unproven_bytes(span));
        enrol(arena, span);
        if (fresh)
            forecast_note_fresh(arena, span, is_all_huge || forecast.huge_bytes >= HUGE_PAGE);
    }
    arena_unlock(arena);
    if (!is_admitted) {
        if (span) discard_span(span);
        return NULL;
    }
    /* Cached memory has its pages already, so the two system calls would buy nothing. */
    if (fresh >= HUGE_PAGE)
        huge_block_allow(span, is_all_huge ? span->large.bytes : forecast.huge_bytes,
                         fresh == bytes);
    if (zero && fresh < bytes) large_clear(span, size);
    return large_block(span);
}

void large_clear(struct span *span, size_t size) {
    char *block = large_block(span), *end = block + size;
    char *from = align_up(block + MIB, os_page_size()), *to = align_down(end, os_page_size());
    /* Finding the dirty pages of a very long block would take a fault for each of the others. */
    if (size > LARGEST_KEPT && os_discard_clears() && os_discard(from, (size_t)(to - from))) {
        zero_dirty_pages(to, (size_t)(end - to));
        end = from;
    }
    zero_dirty_pages(block, (size_t)(end - block));
}

struct span *large_find(const void *block, size_t kind) {
    struct span *span = kind == KIND_LARGE ? map_span(block) : NULL;
    if (kind == KIND_UNKNOWN) {
        span = direct_find(align_down((char *)block, SMALL_PAGE));
        if (!span) return NULL;
    }
    if (!span || large_block(span) != block || span->large.is_cached) die_not_a_block(block);
    return span;
}

/* Whether the arena keeps all or part of this block's run, which is free by now. */
static bool keep_as_spare(struct arena *arena, const struct span *span, struct range run) {
    bool is_kept = false;
    if (span->large.is_unproven && !span->large.is_direct && arena->role != ARENA_HEAP) {
        map_set_kind(run.start, 1, KIND_FREED);
        is_kept = spare_runs_put(&arena->spare_runs, run);
    }
    spare_runs_bound(&arena->spare_runs, arena->large_tally.bytes);
    return is_kept;
}

void large_free(struct span *span) {
    struct arena *arena = arena_lock_owner(span);
    strike_off(arena, span);
    bool is_kept = keep_as_spare(arena, span, (struct range){span->start, span->large.bytes});
    arena_unlock(arena);
    if (is_kept) return;
    pages_count_unproven(-unproven_bytes(span));
    discard_span(span);
}

static bool grow_run(struct span *span, size_t bytes, bool is_filled) {
    struct page_request more = {
        .least = bytes - span->large.bytes, .source = PAGES_EITHER, .is_unproven = !is_filled};
    if (bytes > span->large.bytes && !pages_take_at(span->start + span->large.bytes, more))
        return false;
    huge_block_forbid(span);
    span->large.bytes = bytes;
    return true;
}

/* For a filled block, a copy into resident memory is cheaper than the faults that a new mapping
 * would take. */
static struct span *copy_to_cached_run(struct span *span, size_t bytes) {
    struct page_request request = {bytes, bytes, UNIT, PAGES_CACHED, false};
    struct span *copy = bytes <= LARGEST_KEPT ? span_for_run(pages_take(request, NULL)) : NULL;
    if (!copy) return NULL;
    copy->large.offset = span->large.offset;
    memcpy(large_block(copy), large_block(span), large_usable(span));
    discard_span(span);
    return copy;
}

static struct span *move_out_of_pool(struct span *span, size_t bytes) {
    if (((uintptr_t)span->start | span->large.bytes) & (os_page_size() - 1)) return NULL;
    huge_block_forbid(span);
    return direct_from_pool(span->start, span->large.bytes, bytes);
}

/* The block's span afterwards, or NULL if it is as it was. */
static struct span *resize_to(struct span *span, size_t bytes, bool is_filled) {
    if (span->large.is_direct) return direct_resize(span, bytes) ? span : NULL;
    if (bytes <= LARGEST_KEPT && grow_run(span, bytes, is_filled)) return span;
    if (span->large.bytes < REMAP_FROM) return NULL;
    struct span *copy = is_filled ? copy_to_cached_run(span, bytes) : NULL;
    return copy ? copy : move_out_of_pool(span, bytes);
}

static size_t room_in(struct arena *arena) {
    if (arena->role != ARENA_HEAP) return SIZE_MAX;
    arena_lock(arena);
    size_t room = excess_over(arena->limit, arena->total.bytes);
    arena_unlock(arena);
    return room;
}

/* The end goes where the block itself will, so that the two can merge again. */
static void shrink_run(struct span *span, size_t bytes) {
    struct range end = {span->start + bytes, span->large.bytes - bytes};
    huge_block_forbid(span);
    struct arena *arena = arena_lock_owner(span);
    strike_off(arena, span);
    span->large.bytes = bytes;
    span->large.overhead = span->large.offset;
    span->large.is_rounded = false;
    enrol(arena, span);
    bool is_kept = keep_as_spare(arena, span, end);
    arena_unlock(arena);
    if (is_kept) return;
    if (span->large.is_unproven) pages_count_unproven(-(ptrdiff_t)end.bytes);
    pages_give(end);
}

void *large_resize(struct span *span, size_t size) {
    size_t before = large_usable(span), offset = span->large.offset;
    size_t exact = round_up(size + offset, UNIT);
    if (!span->large.is_direct && exact < span->large.bytes) {
        shrink_run(span, exact);
        return large_block(span);
    }
    if (span->large.is_direct && size < before && size < REMAP_FROM) return NULL;
    bool is_filled = size > before && forecast_seems_filled(span);
    struct arena *arena = arena_lock_owner(span);
    strike_off(arena, span);
    bool is_staked = is_filled && size > HUGE_PAGE && arena->role != ARENA_HEAP &&
                     forecast_credit(arena) >= size - before + HUGE_PAGE;
    arena_unlock(arena);
    pages_count_unproven(-unproven_bytes(span));
    size_t room = room_in(arena);
    size_t ample = round_up(size + offset + size / 8, UNIT);
    /* Headroom spares a buffer that creeps most of its system calls. A leap suggests one that
     * doubles, and brings its own. */
    bool creeps = size > before && size - before < before / 8 && before >= REMAP_FROM;
    /* The page that a mapping's end cuts short could never be a huge one. */
    bool is_rounded = creeps && is_staked && !load_relaxed(&page_hints.is_limited);
    if (is_rounded) ample = round_up(ample, HUGE_PAGE);
    struct span *resized = NULL;
    if (creeps && ample <= room) resized = resize_to(span, ample, is_filled);
    if (!resized && (size <= before || exact <= room)) resized = resize_to(span, exact, is_filled);
    /* A buffer that has been filled so far will go on being filled from the front, and so waste at
     * most its last huge page. */
    bool can_afford_waste = is_filled && before >= 4 * HUGE_PAGE && size <= 2 * before + UNIT;
    if (resized && (is_staked || can_afford_waste))
        huge_block_allow(resized, resized->large.bytes, false);
    if (resized) {
        resized->large.overhead = resized->large.offset = (uint16_t)offset;
        resized->large.is_rounded = is_rounded;
        if (size > before) resized->large.is_unproven = !is_filled;
    }
    pages_count_unproven(unproven_bytes(resized ? resized : span));
    arena_lock(arena);
    enrol(arena, resized ? resized : span);
    if (resized && is_staked) forecast_note_fresh(arena, resized, true);
    spare_runs_bound(&arena->spare_runs, arena->large_tally.bytes);
    arena_unlock(arena);
    return resized ? large_block(resized) : NULL;
}
