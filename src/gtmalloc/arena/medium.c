#include "arena/medium.h"

#include "arena/slab.h"
#include "base/os.h"
#include "pages/pages.h"

/* A region's tail is wasted, so regions grow with the arena. */
#define GROW_LEAST (2 * (size_t)UNIT)
#define GROW_MOST (512 * KIB)
/* Bigger blocks are often buffers and stacks, of which little is ever touched. */
#define DENSE_BELOW (32 * KIB)
/* Shorter free chunks stay, as the gaps that later requests fill; but not in another thread's
 * arena, since that thread may be asleep. */
#define RETURN_FROM (192 * KIB)
/* An arena keeps free memory up to 1/n of what it has out, plus an allowance that it learns. */
#define FREE_SHARE 16
#define ALLOWANCE_MOST (2 * MIB)

static void enrol_units(struct arena *arena, struct range range, bool starts_region) {
    for (char *unit = range.start; unit < range_end(range); unit += UNIT) {
        struct span *span = map_span(unit);
        span->start = unit;
        span->starts_region = starts_region && unit == range.start;
        store_relaxed(&span->owner, arena);
        list_push(&arena->medium_units, &span->link);
    }
    tally_add(&arena->medium_held, range.bytes);
    map_set_kind(range.start, range.bytes / UNIT, KIND_MEDIUM);
}

static NOINLINE bool grow(struct arena *arena, size_t size, size_t alignment) {
    if (arena->spare_count > 2) slab_release_spare(arena);
    size_t least = round_up(fit_bytes_for(size, alignment) + CHUNK_HEADER, UNIT);
    size_t step = clamp_size(round_up(arena->medium_held.bytes / 4, UNIT), GROW_LEAST, GROW_MOST);
    bool dense = size < DENSE_BELOW && step > GROW_LEAST;
    struct page_request request = {least, max_size(least, step), UNIT,
                                   dense ? PAGES_DENSE : PAGES_SPARSE};
    struct range range = pages_take(request, NULL);
    if (!range.start) return false;
    bool joins = range.start == arena->medium_end;
    enrol_units(arena, range, !joins);
    fit_add_region(&arena->fit, range.start, range.bytes, joins);
    arena->medium_end = range_end(range);
    /* Having given memory away and now needing it, it learns to keep more. */
    size_t needed_again = min_size(range.bytes, arena->medium_returned);
    arena->medium_returned -= needed_again;
    arena->medium_allowance = min_size(arena->medium_allowance + needed_again, ALLOWANCE_MOST);
    return true;
}

static NOINLINE bool return_units(struct arena *arena, struct chunk *free_chunk) {
    bool ends_region = chunk_is_fence(chunk_next(free_chunk));
    struct range range = {0};
    range.bytes = fit_cut_out(&arena->fit, free_chunk, UNIT, &range.start);
    if (!range.bytes) return false;
    if (!ends_region) map_span(range_end(range))->starts_region = true;
    if (arena->medium_end == range_end(range)) arena->medium_end = NULL;
    for (char *unit = range.start; unit < range_end(range); unit += UNIT)
        list_remove(&arena->medium_units, &map_span(unit)->link);
    arena->medium_held.bytes -= range.bytes;
    arena->medium_returned += range.bytes;
    map_set_kind(range.start, range.bytes / UNIT, KIND_FREED);
    pages_give(range);
    return true;
}

ALWAYS_INLINE void *hand_out(struct arena *arena, struct chunk *chunk) {
    if (unlikely(!chunk)) return NULL;
    chunk->state = arena->role == ARENA_THREAD ? CHUNK_LIVE : CHUNK_UNCACHED;
    arena_count_out(arena, &arena->medium_tally, chunk_usable(chunk));
    return chunk_block(chunk);
}

void *medium_alloc_without_growing(struct arena *arena, size_t size, size_t alignment,
                                   size_t *out_bytes) {
    lock_acquire(&arena->lock);
    void *block = hand_out(arena, fit_alloc(&arena->fit, size, alignment));
    *out_bytes = arena->medium_tally.bytes;
    lock_release(&arena->lock);
    return block;
}

void *medium_alloc(struct arena *arena, size_t size, size_t alignment) {
    struct chunk *chunk = NULL;
    lock_acquire(&arena->lock);
    if (arena_admits(arena, size)) {
        do chunk = fit_alloc(&arena->fit, size, alignment);
        while (!chunk && grow(arena, size, alignment));
    }
    if (chunk && unlikely(!arena_admits(arena, chunk_usable(chunk)))) {
        fit_free(&arena->fit, chunk);
        chunk = NULL;
    }
    void *block = hand_out(arena, chunk);
    lock_release(&arena->lock);
    return block;
}

static bool has_too_much_free(const struct arena *arena) {
    size_t allowance = arena_may_keep(arena, arena->medium_allowance);
    return arena->fit.free_bytes > RETURN_FROM + allowance + arena->medium_tally.bytes / FREE_SHARE;
}

static NOINLINE void return_surplus(struct arena *arena, struct chunk *just_freed) {
    /* A region that is all free is no gap, however short. */
    if (just_freed->starts_region && chunk_is_fence(chunk_next(just_freed)))
        return_units(arena, just_freed);
    size_t least = arena_is_another_threads(arena) ? UNIT : RETURN_FROM;
    while (has_too_much_free(arena)) {
        struct chunk *largest = chunk_of(bins_largest(&arena->fit.bins));
        if (chunk_bytes(largest) < least || !return_units(arena, largest)) break;
    }
}

void medium_free(void *block) {
    struct arena *arena = arena_lock_owner(map_span(block));
    arena_count_back(arena, &arena->medium_tally, chunk_usable(chunk_of(block)));
    struct chunk *merged = fit_free(&arena->fit, chunk_of(block));
    if (unlikely(has_too_much_free(arena))) return_surplus(arena, merged);
    lock_release(&arena->lock);
}

bool medium_resize(void *block, size_t size) {
    struct chunk *chunk = chunk_of(block);
    size_t before = chunk_usable(chunk);
    struct arena *arena = arena_lock_owner(map_span(block));
    bool resized = (size <= before || arena_admits(arena, fit_most_usable(size) - before)) &&
                   fit_resize(&arena->fit, chunk, size);
    if (resized) {
        arena_count_back(arena, &arena->medium_tally, before);
        arena_count_out(arena, &arena->medium_tally, chunk_usable(chunk));
    }
    lock_release(&arena->lock);
    return resized;
}

void medium_release_free(struct arena *arena) {
    struct bins *bins = &arena->fit.bins;
    unsigned bin = bins_first_from(bins, bin_of((UNIT - CHUNK_HEADER) / GRAIN));
    for (; bin != BIN_NONE; bin = bins_first_from(bins, bin + 1)) {
        /* What a cut leaves joins the front of a list, behind this walk. */
        struct link *link = bins->lists[bin], *last = link->prev;
        for (bool done = false; !done;) {
            struct link *next = link->next;
            done = link == last;
            return_units(arena, chunk_of(link));
            link = next;
        }
    }
    arena->medium_allowance = arena->medium_returned = 0;
}

bool medium_discard_free_pages(struct arena *arena) {
    const struct bins *bins = &arena->fit.bins;
    size_t page = os_page_size();
    bool released = false;
    unsigned bin = bins_first_from(bins, bin_of((uint32_t)(page / GRAIN)));
    for (; bin != BIN_NONE; bin = bins_first_from(bins, bin + 1)) {
        list_for_each(link, bins->lists[bin]) {
            struct chunk *chunk = chunk_of(link);
            char *start = align_up((char *)(chunk + 1), page);
            char *end = align_down((char *)chunk_next(chunk), page);
            if (chunk->state == CHUNK_HOLLOW || start >= end) continue;
            released |= os_discard(start, (size_t)(end - start));
            chunk->state = CHUNK_HOLLOW;
        }
    }
    return released;
}

void medium_release_all(struct arena *arena) {
    bins_clear(&arena->fit.bins);
    pages_give_units(&arena->medium_units);
    arena_count_back(arena, &arena->medium_tally, arena->medium_tally.bytes);
    arena->fit.free_bytes = arena->medium_held.bytes = 0;
    arena->medium_allowance = arena->medium_returned = 0;
    arena->medium_end = NULL;
}
