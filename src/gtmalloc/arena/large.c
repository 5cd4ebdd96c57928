#include "arena/large.h"

#include "arena/direct.h"
#include "arena/huge_blocks.h"
#include "base/os.h"
#include "base/sparing.h"
#include "base/text.h"
#include "pages/pages.h"

/* Arrays that start at one offset in their pages evict each other from the processor's cache when
 * they are read in step, so each block starts on another line. A heap's do not: its limit counts
 * whole units. */
static size_t next_offset(struct arena *arena, size_t alignment) {
    enum { STRIDE = 5 * CACHE_LINE }; /* An odd number of lines, so that all come in turn. */
    if (arena->role == ARENA_HEAP || alignment >= SMALL_PAGE) return 0;
    arena->large_offset = (arena->large_offset + STRIDE) % SMALL_PAGE;
    return arena->large_offset & ~(alignment - 1);
}

static struct range take_from_frontier(struct arena *arena, size_t bytes) {
    struct frontier *frontier = &arena->frontier;
    if (bytes >= HUGE_PAGE) return frontier_take_huge(frontier, bytes, bytes, arena->total.bytes);
    /* While short cached runs lie unused, the rest of a new huge page would only add to them. */
    if (bytes > frontier_resident_bytes(frontier) && pages_have_cached(bytes / 2))
        return (struct range){0};
    return frontier_take(frontier, bytes, bytes, arena->total.bytes);
}

static struct range take_run(struct arena *arena, struct page_request request, bool will_be_filled,
                             bool zero, struct freshness *fresh) {
    struct range run = {0};
    /* A zeroed block would have to read its fresh pages. */
    request.source = zero ? PAGES_CACHED : PAGES_MOSTLY_CACHED;
    if (pages_have_cached(min_size(request.least / 4, HUGE_PAGE))) run = pages_take(request, fresh);
    if (run.start) return run;
    if (will_be_filled && request.alignment == UNIT) run = take_from_frontier(arena, request.least);
    request.source = PAGES_FRESH;
    if (!run.start) return pages_take(request, fresh);
    /* Whether its two ends have huge pages was for the frontier to decide. */
    freshness_add(fresh, run.start, range_of_whole_huge_pages(run));
    fresh->bytes = run.bytes;
    return run;
}

_Static_assert(sizeof((struct freshness){0}.units) > LARGEST_KEPT / HUGE_PAGE,
               "there is a count for each huge page that a run can touch");

/* For the first `bytes` of a new block. */
static void give_huge_pages(struct span *span, size_t bytes, const struct freshness *fresh) {
    struct range part = {span->start, bytes};
    bool is_whole = bytes == span->large.bytes;
    /* A small heap would notice the rest of a huge page beside a short block. */
    bool is_long = bytes >= HUGE_PAGE ||
                   (is_whole && bytes > FITTED_MAX && load_relaxed(&page_hints.is_large));
    if (!is_long) return;
    if (!is_whole) part.bytes -= (uintptr_t)range_end(part) % HUGE_PAGE;
    if (!span->large.is_direct) huge_block_prepare(part, fresh);
    /* Cached memory has its pages already, so the two system calls would buy nothing. */
    if (fresh->bytes >= HUGE_PAGE) huge_block_allow(span, bytes);
}

/* Long blocks that raise the peak may be there to stay. If they are barely used, any cached pages
 * under them would stay resident for nothing. */
static bool piles_up(const struct arena *arena, size_t bytes) {
    return bytes > FITTED_MAX && arena->large_tally.bytes + bytes > arena->large_tally.peak;
}

void *large_alloc_and_unlock(struct arena *arena, size_t size, struct forecast forecast,
                             size_t alignment, bool zero) {
    size_t offset = next_offset(arena, alignment), rounded = round_up(size, UNIT);
    /* The offset may take one more unit, which is all but untouched, yet counts towards a limit. */
    if (size + offset > rounded && load_relaxed(&page_hints.is_limited)) offset = 0;
    size_t bytes = round_up(size + offset, UNIT);
    struct freshness fresh = {0};
    struct range spare = {0};
    struct span *span;
    struct mark_plan plan = {0};
    if (!forecast.is_proven && !forecast.huge_bytes && !zero)
        plan = mark_budget_plan(&arena->mark_budget, size, size);
    bool is_unproven = !forecast.is_proven && !plan.expects_zeros;
    bool is_all_huge = forecast.huge_bytes == size;
    if (is_unproven && alignment <= UNIT) spare = spare_runs_take(&arena->spare_runs, bytes);
    if (spare.start) {
        span = large_span_of_run(spare);
    } else if (size > LARGEST_KEPT || alignment > HUGE_PAGE) {
        span = direct_new(size + offset, alignment);
        fresh.bytes = bytes;
    } else {
        struct page_request request = {bytes, bytes, max_size(alignment, UNIT), PAGES_FRESH,
                                       is_unproven};
        bool is_dense = is_all_huge && (size > FITTED_MAX || bytes == size || !forecast.is_certain);
        bool shuns_cached = is_unproven && forecast.is_sparse && piles_up(arena, bytes);
        span = large_span_of_run(shuns_cached ? pages_take(request, &fresh)
                                              : take_run(arena, request, is_dense, zero, &fresh));
    }
    bool is_admitted = span && arena_admits(arena, span->large.bytes);
    if (is_admitted) {
        large_span_place(span, offset, size);
        span->large.is_unproven = is_unproven;
        if (!spare.start) pages_count_unproven(large_span_unproven(span));
        large_span_enrol(arena, span);
        if (fresh.bytes)
            forecast_note_fresh(arena, span, is_all_huge || forecast.huge_bytes >= HUGE_PAGE);
    }
    arena_unlock(arena);
    if (!is_admitted) {
        if (span) large_span_discard(span);
        return NULL;
    }
    give_huge_pages(span, is_all_huge ? span->large.bytes : forecast.huge_bytes, &fresh);
    if (plan.gets_marks) marks_lay(span, 0);
    if (zero && fresh.bytes < bytes) large_clear(span, size);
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

void large_free(struct span *span) {
    size_t zeros = marks_collect(span);
    struct arena *arena = arena_lock_owner(span);
    large_span_strike_off(arena, span);
    mark_budget_note_zeros(&arena->mark_budget, zeros);
    if (span->large.is_unproven)
        mark_budget_note_unproven_freed(&arena->mark_budget, large_usable(span));
    bool is_kept =
        large_span_keep_spare(arena, span, (struct range){span->start, span->large.bytes});
    arena_unlock(arena);
    if (is_kept) return;
    pages_count_unproven(-large_span_unproven(span));
    large_span_discard(span);
}
