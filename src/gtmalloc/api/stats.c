/* Statistics, added up on request from the counts that arenas keep at refills. */
#include "gtmalloc.h"

#include "alloc/heap.h"
#include "arena/giving.h"
#include "base/meta.h"
#include "pages/pages.h"
#include "thread/depot.h"
#include "thread/thread.h"

#include <string.h>

enum { MEDIUM_ROW = LAST_CLASS, LARGE_ROW };
_Static_assert(GT_CLASS_COUNT == LARGE_ROW + 1, "a row for each class, then medium and large");

static void add_tally(gt_figure *figure, struct tally tally) {
    figure->now += tally.bytes;
    figure->peak += tally.peak;
}

static void add_row(gt_class_statistics *row, struct tally out, struct tally held) {
    add_tally(&row->in_use, out);
    add_tally(&row->held, held);
}

/* Of a mixed unit, each class holds only its own blocks. */
static void add_class(gt_class_statistics *row, const struct slab_class *class) {
    add_row(row, class->tally, class->held);
    row->held.now += class->in_mixed;
}

static bool add_arena(struct arena *arena, void *context) {
    gt_statistics *statistics = context;
    gt_class_statistics *rows = statistics->classes;
    const struct heap *heap = heap_of_arena(arena);
    give_inbox_if_any(arena);
    for (size_t i = 0; i < LAST_CLASS; i++) {
        add_class(&rows[i], &arena->classes[i + 1]);
        if (heap) rows[i].cached += heap_stock_bytes(heap, i + 1);
    }
    add_class(&rows[MEDIUM_ROW], &arena->classes[0]);
    add_row(&rows[MEDIUM_ROW], arena->medium.tally, arena->medium.held);
    /* The rows go by size, whichever way a block was made. */
    add_row(&rows[LARGE_ROW], arena->medium.long_tally, arena->medium.long_tally);
    rows[MEDIUM_ROW].in_use.now -= arena->medium.long_tally.bytes;
    rows[MEDIUM_ROW].held.now -= arena->medium.long_tally.bytes;
    add_row(&rows[LARGE_ROW], arena->large_tally, arena->large_tally);
    statistics->in_use.peak += arena->total.peak;
    statistics->cached.now +=
        (size_t)arena->spare_count * UNIT + frontier_own_bytes(&arena->frontier);
    return true;
}

static void add_cache(struct cache *cache, void *context) {
    gt_class_statistics *rows = context;
    for (size_t i = 0; i < LAST_CLASS; i++) rows[i].cached += cache_class_bytes(cache, i + 1);
    rows[MEDIUM_ROW].cached +=
        load_relaxed(&cache->medium.bytes) + load_relaxed(&cache->aligned.bytes);
    rows[LARGE_ROW].cached += load_relaxed(&cache->large.bytes);
}

/* Arenas may peak at different times, so the sum of their peaks is only a bound. So is `most`. */
static void bound_peak(gt_figure *figure, size_t most) {
    figure->peak = max_size(min_size(figure->peak, most), figure->now);
}

static void gather(gt_statistics *statistics) {
    *statistics = (gt_statistics){0};
    arena_for_each(add_arena, statistics);
    thread_for_each_cache(add_cache, statistics->classes);
    statistics->classes[MEDIUM_ROW].cached += depot_bytes();
    struct page_totals pages = pages_totals();
    for (size_t i = 0; i < GT_CLASS_COUNT; i++) {
        gt_class_statistics *row = &statistics->classes[i];
        row->max_size = i < LAST_CLASS    ? class_size(i + 1)
                        : i == MEDIUM_ROW ? MEDIUM_MAX
                                          : SIZE_MAX;
        row->in_use.now = excess_over(row->in_use.now, row->cached);
        bound_peak(&row->in_use, pages.peak_in_use);
        bound_peak(&row->held, pages.peak_in_use);
        statistics->in_use.now += row->in_use.now;
        statistics->cached.now += row->cached;
    }
    bound_peak(&statistics->in_use, pages.peak_in_use);
    statistics->cached.now += pages.cached + frontier_shared_bytes();
    statistics->cached.peak = max_size(pages.peak_cached, statistics->cached.now);
    statistics->resident = (gt_figure){pages.in_use + pages.cached, pages.peak_resident};
    bound_peak(&statistics->resident, SIZE_MAX);
    size_t records = meta_mapped();
    statistics->mapped = (gt_figure){pages.mapped + records, pages.peak_mapped + records};
    bound_peak(&statistics->mapped, SIZE_MAX);
    statistics->limit = pages.limit;
}

void gt_stats(gt_statistics *statistics, size_t size) {
    gt_statistics all;
    gather(&all);
    memset(statistics, 0, size);
    memcpy(statistics, &all, min_size(size, sizeof all));
}
