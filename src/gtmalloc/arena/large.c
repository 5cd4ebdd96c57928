#include "arena/large.h"

#include "arena/direct.h"
#include "base/os.h"
#include "base/text.h"
#include "pages/frontier.h"
#include "pages/pages.h"

#include <string.h>

/* Larger blocks are mapped and unmapped: the pool would not keep them resident anyway. */
#define DIRECT_FROM (32 * MIB)
/* Smaller blocks are copied, which costs less than a mapping of their own. */
#define REMAP_FROM (1 * MIB)

/* Programs often touch only the start of a buffer, so that part keeps small pages, and only a big
 * heap gets huge ones at all. */
#define SMALL_PAGED_PREFIX (128 * KIB)
#define HUGE_FROM_HEAP (16 * MIB)
/* Each such block splits a mapping, of which the kernel allows 65,530. */
enum { MOST_HUGE_PAGED_BLOCKS = 2048 };

static _Atomic size_t huge_paged_blocks; /* A rough bound: it orders nothing. */

/* A direct mapping is marked whole, because mremap refuses a range with two sets of flags. */
static struct range huge_paged_part(const struct span *span) {
    if (span->large.is_direct) return (struct range){span->start, span->large.bytes};
    char *start = align_up(span->start + SMALL_PAGED_PREFIX, HUGE_PAGE);
    char *end = align_down(span->start + span->large.bytes, HUGE_PAGE);
    return (struct range){start, start < end ? (size_t)(end - start) : 0};
}

static void allow_huge_pages(struct span *span) {
    struct range part = huge_paged_part(span);
    if (!part.bytes || span->large.allows_huge_pages || !frontier_huge_pages_allowed() ||
        load_relaxed(&huge_paged_blocks) >= MOST_HUGE_PAGED_BLOCKS ||
        pages_totals().in_use < HUGE_FROM_HEAP)
        return;
    atomic_fetch_add_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = true;
    /* A small page that is already there keeps the first touch from costing a huge one. */
    if (span->large.is_direct) os_populate(span->start, os_page_size());
    os_allow_huge_pages(part.start, part.bytes, true);
}

static void forbid_huge_pages(struct span *span) {
    if (!span->large.allows_huge_pages) return;
    atomic_fetch_sub_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = false;
    struct range part = huge_paged_part(span);
    os_allow_huge_pages(part.start, part.bytes, false);
}

static struct span *span_for_run(struct range run) {
    if (!run.start) return NULL;
    struct span *span = map_span(run.start);
    span->start = run.start;
    span->large = (struct large){.bytes = run.bytes};
    map_set_kind(run.start, 1, KIND_LARGE);
    return span;
}

static void discard_span(struct span *span) {
    forbid_huge_pages(span);
    if (span->large.is_direct) {
        direct_delete(span);
        return;
    }
    map_set_kind(span->start, 1, KIND_FREED);
    pages_give((struct range){span->start, span->large.bytes});
}

static bool enrol(struct arena *arena, struct span *span, bool check_limit) {
    lock_acquire(&arena->lock);
    bool admitted = !check_limit || arena_admits(arena, span->large.bytes);
    if (admitted) {
        store_relaxed(&span->owner, arena);
        list_push(&arena->large, &span->link);
        arena_count_out(arena, &arena->large_tally, span->large.bytes);
    }
    lock_release(&arena->lock);
    return admitted;
}

/* A block that is in no list is its holder's alone, so system calls on it need no lock. */
static struct arena *strike_off(struct span *span) {
    struct arena *arena = arena_lock_owner(span);
    list_remove(&arena->large, &span->link);
    arena_count_back(arena, &arena->large_tally, span->large.bytes);
    lock_release(&arena->lock);
    return arena;
}

void *large_alloc(struct arena *arena, size_t size, size_t alignment, bool zero) {
    size_t fresh = SIZE_MAX;
    struct span *span;
    if (size >= DIRECT_FROM || alignment > HUGE_PAGE) {
        span = direct_new(size, alignment);
    } else {
        size_t bytes = round_up(size, UNIT);
        struct page_request request = {bytes, bytes, max_size(alignment, UNIT), PAGES_SPARSE};
        span = span_for_run(pages_take(request, &fresh));
    }
    if (!span) return NULL;
    /* A zeroed table is often touched here and there, which would make all of it resident. And
     * cached memory has its pages already, so the two system calls would buy nothing. */
    if (!zero && fresh) allow_huge_pages(span);
    if (!enrol(arena, span, true)) {
        discard_span(span);
        return NULL;
    }
    if (zero && fresh < span->large.bytes) memset(span->start, 0, size);
    return span->start;
}

struct span *large_find(const void *block, size_t kind) {
    if (kind == KIND_UNKNOWN) return direct_find(block);
    if (kind != KIND_LARGE || (uintptr_t)block % UNIT) die_not_a_block(block);
    return map_span(block);
}

void large_free(struct span *span) {
    strike_off(span);
    discard_span(span);
}

/* Spare room, untouched and so free of cost, spares a growing buffer most of its system calls. */
static size_t with_headroom(size_t size) {
    return round_up(size + size / 8, size >= 8 * HUGE_PAGE ? HUGE_PAGE : UNIT);
}

static bool resize_run(struct span *span, size_t bytes) {
    char *end = span->start + span->large.bytes;
    if (bytes > span->large.bytes && !pages_take_at((struct range){end, bytes - span->large.bytes}))
        return false;
    forbid_huge_pages(span);
    if (bytes < span->large.bytes)
        pages_give((struct range){span->start + bytes, span->large.bytes - bytes});
    span->large.bytes = bytes;
    return true;
}

/* A copy into resident memory is cheaper than the faults that a new mapping would take. */
static struct span *copy_to_cached_run(struct span *span, size_t bytes) {
    if (bytes >= DIRECT_FROM) return NULL;
    struct page_request request = {bytes, bytes, UNIT, PAGES_CACHED};
    struct span *copy = span_for_run(pages_take(request, NULL));
    if (!copy) return NULL;
    memcpy(copy->start, span->start, span->large.bytes);
    discard_span(span);
    return copy;
}

static struct span *move_out_of_pool(struct span *span, size_t bytes) {
    if (((uintptr_t)span->start | span->large.bytes) & (os_page_size() - 1)) return NULL;
    forbid_huge_pages(span);
    return direct_from_pool(span->start, span->large.bytes, bytes);
}

/* The block's span afterwards, or NULL if it is as it was. */
static struct span *resize_to(struct span *span, size_t bytes) {
    if (span->large.is_direct) return direct_resize(span, bytes) ? span : NULL;
    if (bytes < 2 * DIRECT_FROM && resize_run(span, bytes)) return span;
    if (span->large.bytes < REMAP_FROM) return NULL;
    struct span *copy = copy_to_cached_run(span, bytes);
    return copy ? copy : move_out_of_pool(span, bytes);
}

static size_t room_in(struct arena *arena) {
    if (arena->role != ARENA_HEAP) return SIZE_MAX;
    lock_acquire(&arena->lock);
    size_t room = excess_over(arena->limit, arena->total.bytes);
    lock_release(&arena->lock);
    return room;
}

bool large_suits(const struct span *span, size_t size) {
    return size <= span->large.bytes && with_headroom(size) >= span->large.bytes;
}

void *large_resize(struct span *span, size_t size) {
    size_t before = span->large.bytes;
    if (span->large.is_direct && size < before && size < REMAP_FROM) return NULL;
    struct arena *arena = strike_off(span);
    size_t exact = round_up(size, UNIT), room = room_in(arena);
    /* A leap suggests a buffer that doubles, and brings its own headroom. */
    bool creeps = size > before && size - before < before / 8 && before >= REMAP_FROM;
    struct span *resized = NULL;
    if (creeps && with_headroom(size) <= room) resized = resize_to(span, with_headroom(size));
    if (!resized && (exact <= before || exact <= room)) resized = resize_to(span, exact);
    if (resized && size > before) allow_huge_pages(resized);
    enrol(arena, resized ? resized : span, false);
    return resized ? resized->start : NULL;
}
