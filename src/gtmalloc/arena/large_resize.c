#include "arena/large_resize.h"

#include "arena/direct.h"
#include "arena/fault_cost.h"
#include "arena/huge_blocks.h"
#include "base/sparing.h"
#include "pages/pages.h"

#include <string.h>

/* Smaller blocks are copied, which costs less than a mapping of their own. */
#define REMAP_FROM (1 * MIB)
/* A cached run may never have been touched, and a move to it then raises the peak by the block. */
#define LONGEST_MOVED_TO_GROW (4 * MIB)

/* What is expected of a block that is being resized. All false if it shrinks. */
struct outlook {
    bool creeps;      /* It grows by little, as opposed to a buffer that doubles. */
    bool is_filled;   /* So far. */
    bool is_resident; /* It is filled, or is taken to be filled with zeros. */
    bool is_staked;   /* What it grows by may have huge pages. */
    bool is_dense;    /* It leaps to a size at which a new block would have them throughout. */
    bool is_copied;   /* Unless it can grow in place: a mapping has small pages at both ends. */
};

static struct outlook look_ahead(struct arena *arena, size_t before, size_t size, bool is_filled) {
    bool creeps = size > before && size - before < before / 8 && before >= REMAP_FROM;
    struct outlook outlook = {.creeps = creeps, .is_filled = is_filled, .is_resident = is_filled};
    if (!is_filled || size <= FITTED_MAX || arena->role == ARENA_HEAP) return outlook;
    outlook.is_dense = size >= before + before / 2 && size <= LARGEST_KEPT &&
                       frontier_huge_pages_allowed() && fault_cost_favours_huge_pages() &&
                       forecast_for(arena, size).huge_bytes == size;
    /* Both copies are resident for a moment, which must not raise the peak by much. */
    outlook.is_copied = outlook.is_dense && before <= forecast_known_filled(arena) / 8 &&
                        !load_relaxed(&page_hints.is_limited) && fault_cost_favours_replacing();
    outlook.is_staked = outlook.is_dense ||
                        (size > HUGE_PAGE && forecast_credit(arena) >= size - before + HUGE_PAGE);
    return outlook;
}

static bool grow_run(struct span *span, size_t bytes, struct outlook outlook) {
    struct range added = {span->start + span->large.bytes, bytes - span->large.bytes};
    struct page_request request = {
        .least = added.bytes, .source = PAGES_EITHER, .is_unproven = !outlook.is_resident};
    struct freshness fresh = {0};
    if (added.bytes && !pages_take_at(added.start, request, &fresh)) return false;
    huge_block_forbid(span);
    span->large.bytes = bytes;
    if (outlook.is_dense) huge_block_prepare(added, &fresh);
    return true;
}

/* For a filled block, a copy into resident memory is cheaper than faulting fresh pages in. */
static struct span *copy_to_cached(struct span *span, struct range run, struct outlook outlook) {
    struct span *copy = large_span_of_run(run);
    if (!copy) return NULL;
    copy->large.offset = span->large.offset;
    if (outlook.is_filled)
        memcpy(large_block(copy), large_block(span), large_usable(span));
    else
        copy_dirty_pages(large_block(copy), large_block(span), large_usable(span));
    large_span_discard(span);
    return copy;
}

/* A buffer that is built up again and again should find the pages of the last one. Were it to grow
 * into fresh pages, those would be released to hold the peak down. */
static struct range cached_run_to_grow_in(const struct span *span, size_t bytes) {
    struct range own = {span->large.is_direct ? NULL : span->start, span->large.bytes};
    if (own.bytes > LONGEST_MOVED_TO_GROW) return (struct range){0};
    return pages_take_to_grow(own, bytes, max_size(bytes, own.bytes + own.bytes / 2));
}

static struct span *move_out_of_pool(struct span *span, size_t bytes) {
    if (((uintptr_t)span->start | span->large.bytes) & (os_page_size() - 1)) return NULL;
    huge_block_forbid(span);
    return direct_from_pool(span->start, span->large.bytes, bytes);
}

/* The block's span afterwards, or NULL if it is as it was. */
static struct span *resize_to(struct span *span, size_t bytes, struct outlook outlook) {
    bool may_copy = outlook.is_resident && bytes > span->large.bytes && bytes <= LARGEST_KEPT;
    struct span *copy =
        may_copy ? copy_to_cached(span, cached_run_to_grow_in(span, bytes), outlook) : NULL;
    if (copy) return copy;
    if (!span->large.is_direct && bytes <= LARGEST_KEPT && grow_run(span, bytes, outlook))
        return span;
    if (outlook.is_copied) return NULL;
    if (span->large.is_direct) return direct_resize(span, bytes) ? span : NULL;
    if (span->large.bytes < REMAP_FROM) return NULL;
    struct page_request close_fit = {bytes, bytes, UNIT, PAGES_CACHED, false};
    if (may_copy) copy = copy_to_cached(span, pages_take(close_fit, NULL), outlook);
    return copy ? copy : move_out_of_pool(span, bytes);
}

/* The end goes where the block itself will, so that the two can merge again. */
static void shrink_run(struct span *span, size_t size, size_t bytes) {
    struct range end = {span->start + bytes, span->large.bytes - bytes};
    huge_block_forbid(span);
    struct arena *arena = arena_lock_owner(span);
    large_span_strike_off(arena, span);
    span->large.bytes = bytes;
    large_span_place(span, span->large.offset, size);
    span->large.is_rounded = false;
    large_span_enrol(arena, span);
    bool is_kept = large_span_keep_spare(arena, span, end);
    arena_unlock(arena);
    if (is_kept) return;
    if (span->large.is_unproven) pages_count_unproven(-(ptrdiff_t)end.bytes);
    pages_give(end);
}

/* For a block that is in no list. Returns its span afterwards, or NULL if it is as it was. */
static struct span *resize_span(struct span *span, size_t size, size_t exact, size_t room,
                                struct outlook outlook) {
    size_t before = large_usable(span), offset = span->large.offset;
    /* Headroom spares a buffer that creeps most of its system calls. One that leaps brings its
     * own. */
    size_t ample = round_up(size + offset + size / 8, UNIT);
    /* The page that a mapping's end cuts short could never be a huge one. */
    bool is_rounded = outlook.creeps && outlook.is_staked && !load_relaxed(&page_hints.is_limited);
    if (is_rounded) ample = round_up(ample, HUGE_PAGE);
    struct span *resized = NULL;
    if (outlook.creeps && ample <= room) resized = resize_to(span, ample, outlook);
    if (!resized && (size <= before || exact <= room)) resized = resize_to(span, exact, outlook);
    if (!resized) return NULL;
    /* A buffer that has been filled so far will go on being filled from the front, and so waste at
     * most its last huge page. */
    bool can_afford_waste =
        outlook.is_filled && before >= 4 * HUGE_PAGE && size <= 2 * before + UNIT;
    if (outlook.is_staked || can_afford_waste) huge_block_allow(resized, resized->large.bytes);
    /* Headroom is usable, or the next call could not grow into it. */
    large_span_place(resized, offset, outlook.creeps ? resized->large.bytes : size);
    resized->large.is_rounded = is_rounded;
    if (size > before) resized->large.is_unproven = !outlook.is_resident;
    return resized;
}

/* For a growing block that seems unused, and whose marks showed this many bytes of zeros. */
static struct mark_plan plan_marks(struct arena *arena, const struct span *span, size_t size,
                                   size_t zeros) {
    if (span->large.allows_huge_pages) return (struct mark_plan){0};
    mark_budget_note_zeros(&arena->mark_budget, zeros);
    struct mark_plan plan = mark_budget_plan(&arena->mark_budget, size, size - large_usable(span));
    /* It may be copied whole, so one that is long enough for marks must have cleared some itself.
     */
    plan.expects_zeros &= zeros || large_usable(span) <= FITTED_MAX + UNIT;
    return plan;
}

void *large_resize(struct span *span, size_t size) {
    size_t before = large_usable(span), exact = round_up(size + span->large.offset, UNIT);
    size_t zeros = marks_collect(span);
    if (!span->large.is_direct && exact < span->large.bytes) {
        shrink_run(span, size, exact);
        return large_block(span);
    }
    if (span->large.is_direct && size < before && size < REMAP_FROM) return NULL;
    bool is_filled = size > before && forecast_seems_filled(span);
    struct arena *arena = arena_lock_owner(span);
    large_span_strike_off(arena, span);
    struct outlook outlook = look_ahead(arena, before, size, is_filled);
    struct mark_plan plan = {0};
    if (size > before && !is_filled) plan = plan_marks(arena, span, size, zeros);
    outlook.is_resident |= plan.expects_zeros;
    size_t room =
        arena->role == ARENA_HEAP ? excess_over(arena->limit, arena->total.bytes) : SIZE_MAX;
    arena_unlock(arena);
    pages_count_unproven(-large_span_unproven(span));
    struct span *resized = resize_span(span, size, exact, room, outlook);
    if (resized) span = resized;
    pages_count_unproven(large_span_unproven(span));
    if (resized && plan.gets_marks) marks_lay(span, before);
    /* A leap is watched even with no stake, so that its size can come to be proven. */
    bool is_watched = outlook.is_staked || (is_filled && !outlook.creeps && size > FITTED_MAX);
    arena_lock(arena);
    large_span_enrol(arena, span);
    if (resized && is_watched) forecast_note_fresh(arena, span, outlook.is_staked);
    spare_runs_bound(&arena->spare_runs, arena->large_tally.bytes);
    arena_unlock(arena);
    return resized ? large_block(span) : NULL;
}
