#include "arena/mixed.h"

#include "arena/tenancy.h"
#include "arena/units.h"
#include "base/meta.h"
#include "base/os.h"
#include "base/text.h"
#include "pages/pages.h"

enum {
    /* A unit with less free is not searched: each block would cost a visit of its own. */
    LEAST_FREE_STEPS = UNIT_STEPS / 32,
    BOUNDS_AT_A_TIME = 8,
    /* These take a few times as long as faulting a unit in. A teardown earns only a few reliefs. */
    FREES_FOR_RELIEF = 512,
    MOST_RELIEFS = 8,
    /* Reliefs may take an arena 1/n past its peak, plus its share of RELIEF_FOR_ALL. */
    RELIEF_SHARE = 8,
};
#define RELIEF_FOR_ALL (1 * MIB)
_Static_assert(UNIT / SMALL_PAGE <= 8, "hollow_pages has a bit for each page");

static struct slab_class *class_for(struct arena *arena, size_t size) {
    return &arena->classes[size <= SMALL_MAX ? class_of(size) : 0];
}

static uint16_t bin_size_for(const struct mixed *mixed) {
    return mixed->free_steps >= LEAST_FREE_STEPS ? mixed->longest_gap : 0;
}

static void enlist(struct arena *arena, struct span *span) {
    span->mixed.listed_under = bin_size_for(&span->mixed);
    bins_insert(&arena->mixed, &span->link, span->mixed.listed_under);
}

static void delist(struct arena *arena, struct span *span) {
    bins_remove(&arena->mixed, &span->link, span->mixed.listed_under);
}

static void relist(struct arena *arena, struct span *span) {
    if (bin_size_for(&span->mixed) == span->mixed.listed_under) return;
    delist(arena, span);
    enlist(arena, span);
}

static void recycle_bounds(struct arena *arena, struct bounds *bounds) {
    bounds->next_unused = arena->unused_bounds;
    arena->unused_bounds = bounds;
}

static struct bounds *new_bounds(struct arena *arena) {
    if (!arena->unused_bounds) {
        struct bounds *batch = meta_alloc(BOUNDS_AT_A_TIME * sizeof *batch);
        if (!batch) return NULL;
        for (size_t i = BOUNDS_AT_A_TIME; i--;) recycle_bounds(arena, batch + i);
    }
    struct bounds *bounds = arena->unused_bounds;
    arena->unused_bounds = bounds->next_unused;
    return bounds;
}

bool mixed_adopt(struct arena *arena, struct span *span, const struct bounds *bounds,
                 size_t free_bytes) {
    struct bounds *copy = new_bounds(arena);
    if (!copy) return false;
    *copy = *bounds;
    uint16_t free_steps = (uint16_t)(free_bytes / STEP);
    span->mixed = (struct mixed){copy, free_steps, .longest_gap = free_steps};
    enlist(arena, span);
    map_set_kind(span->start, 1, KIND_MIXED);
    return true;
}

/* The small pages that a range of bytes overlaps, as bits. */
static uint8_t pages_under(size_t offset, size_t bytes) {
    return (uint8_t)((2u << (offset + bytes - 1) / SMALL_PAGE) - (1u << offset / SMALL_PAGE));
}

/* The first gap from `step` on that holds such a block, or else the longest one. */
static struct gap find_gap(const struct bounds *bounds, size_t step, size_t steps,
                           size_t alignment) {
    struct gap longest = {0};
    for (struct gap gap = {.to = step};
         (gap = bounds_next_gap(bounds, gap.to)).from < UNIT_STEPS;) {
        if (gap_capacity(gap, steps, alignment)) return gap;
        if (gap.to - gap.from > longest.to - longest.from) longest = gap;
    }
    return longest;
}

/* A unit that has no such gap is listed lower, so that the next search passes it by. */
static size_t take_row_from(struct span *span, size_t steps, size_t alignment, size_t most,
                            char **first) {
    struct mixed *mixed = &span->mixed;
    struct gap gap = find_gap(mixed->bounds, mixed->search_from, steps, alignment);
    if (!gap_capacity(gap, steps, alignment) && mixed->search_from)
        gap = find_gap(mixed->bounds, 0, steps, alignment);
    size_t count = min_size(gap_capacity(gap, steps, alignment), most);
    if (!count) {
        mixed->longest_gap = (uint16_t)min_size(gap.to - gap.from, steps - 1);
        mixed->search_from = 0;
        return 0;
    }
    size_t from = round_up(gap.from, alignment);
    for (size_t i = 0; i < count; i++) bounds_flip(mixed->bounds, from + i * steps, steps);
    mixed->search_from = (uint16_t)(from + count * steps);
    mixed->free_steps -= (uint16_t)(count * steps);
    mixed->hollow_pages &= (uint8_t)~pages_under(from * STEP, count * steps * STEP);
    *first = span->start + from * STEP;
    return count;
}

/* The first of the size's own bin often has room; any unit of a later bin is worth a try. */
static struct span *find(const struct arena *arena, size_t steps) {
    const struct bins *bins = &arena->mixed;
    unsigned bin = bins_first_from(bins, bin_of((uint32_t)steps));
    if (bin != BIN_NONE && span_of_link(bins->lists[bin])->mixed.listed_under < steps)
        bin = bins_first_from(bins, bin + 1);
    return bin == BIN_NONE ? NULL : span_of_link(bins->lists[bin]);
}

size_t mixed_take_row(struct arena *arena, size_t size, size_t alignment, size_t most,
                      char **first) {
    ASSERT(most == 1 || size % alignment == 0);
    size_t count = 0;
    for (struct span *span; !count && (span = find(arena, size / STEP)); relist(arena, span))
        count = take_row_from(span, size / STEP, alignment / STEP, most, first);
    struct slab_class *class = class_for(arena, size);
    class->in_mixed += count * size;
    arena_count_out(arena, &class->tally, count * size);
    return count;
}

void mixed_free(struct arena *arena, struct span *span, void *block) {
    struct mixed *mixed = &span->mixed;
    size_t size = mixed_size(block), first = (uintptr_t)block % UNIT / STEP;
    if (unlikely(!size)) die_not_a_block(block);
    struct slab_class *class = class_for(arena, size);
    class->in_mixed -= size;
    arena->frees_to_gaps += arena->frees_to_gaps < MOST_RELIEFS * FREES_FOR_RELIEF;
    arena_count_back(arena, &class->tally, size);
    bounds_flip(mixed->bounds, first, size / STEP);
    mixed->free_steps += (uint16_t)(size / STEP);
    if (mixed->free_steps == UNIT_STEPS) {
        delist(arena, span);
        map_set_kind(span->start, 1, KIND_FREED);
        recycle_bounds(arena, mixed->bounds);
        units_retire(arena, span);
        return;
    }
    struct gap gap = bounds_gap_around(mixed->bounds, first);
    mixed->longest_gap = (uint16_t)max_size(mixed->longest_gap, gap.to - gap.from);
    mixed->search_from = (uint16_t)min_size(mixed->search_from, gap.from);
    relist(arena, span);
}

bool mixed_can_afford_relief(const struct arena *arena) {
    size_t held = arena->units_in_use * UNIT + arena->medium.held.bytes;
    size_t peak = arena->peak_without_large;
    return arena->role != ARENA_HEAP &&
           held < peak + peak / RELIEF_SHARE + RELIEF_FOR_ALL / tenancy_count();
}

bool mixed_take_relief(struct arena *arena) {
    if (arena->frees_to_gaps < FREES_FOR_RELIEF || !mixed_can_afford_relief(arena)) return false;
    arena->frees_to_gaps -= FREES_FOR_RELIEF;
    return true;
}

size_t mixed_discard_free_pages(struct span *span) {
    struct mixed *mixed = &span->mixed;
    size_t page = os_page_size(), released = 0;
    if ((size_t)mixed->free_steps * STEP < page) return 0;
    bounds_for_each_gap(gap, mixed->bounds) {
        size_t from = round_up(gap.from * STEP, page), to = gap.to * STEP / page * page;
        if (from >= to || !(pages_under(from, to - from) & ~mixed->hollow_pages)) continue;
        if (!os_discard(span->start + from, to - from)) continue;
        mixed->hollow_pages |= pages_under(from, to - from);
        released += to - from;
    }
    return released;
}

void mixed_release_all(struct arena *heap) {
    bins_for_each(bin, &heap->mixed) {
        list_for_each(link, heap->mixed.lists[bin]) {
            recycle_bounds(heap, span_of_link(link)->mixed.bounds);
            heap->units_in_use--;
        }
        pages_give_units(&heap->mixed.lists[bin]);
    }
    bins_clear(&heap->mixed);
}
