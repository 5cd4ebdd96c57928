#include "arena/units.h"

#include "arena/chain.h"
#include "base/os.h"
#include "pages/pages.h"

enum {
    SPARE_LEAST = 2,
    SPARE_MOST = 64,
    /* For all arenas together, since there may be any number of heaps. */
    SPARE_PER_PROCESSOR = 32,
    /* A batch is 1/n of the units in use, up to a limit. */
    BATCH_SHARE = 32,
    LEAST_CONTENDED_BATCH = 4,
    LARGEST_BATCH = 32,
};

static _Atomic size_t spare_limits; /* Their sum, as a rough bound. */

static size_t batch_of(const struct arena *arena) {
    size_t least =
        process_has_one_thread() || arena->role == ARENA_HEAP ? 1 : LEAST_CONTENDED_BATCH;
    return clamp_size(arena->units_in_use / BATCH_SHARE, least, LARGEST_BATCH);
}

static struct span *own(struct arena *arena, char *unit) {
    struct span *span = map_span(unit);
    chain_choose_secret();
    span->start = unit;
    store_relaxed(&span->owner, arena);
    return span;
}

/* The arena has no spare unit. */
static void restock(struct arena *arena) {
    size_t batch = batch_of(arena);
    /* Having given units away and now needing one, it learns to keep more. */
    if (arena->spare_overflowed && !load_relaxed(&page_hints.is_worker) &&
        SPARE_LEAST + arena->spare_limit + batch <= SPARE_MOST &&
        load_relaxed(&spare_limits) < SPARE_PER_PROCESSOR * os_processors()) {
        atomic_fetch_add_explicit(&spare_limits, batch, memory_order_relaxed);
        arena->spare_limit += (uint32_t)batch;
    }
    arena->spare_count = (uint32_t)pages_take_units(batch, &arena->spare);
    list_for_each(link, arena->spare) own(arena, span_of_link(link)->start);
    arena_report_idle(arena);
}

struct span *units_take_cached(struct arena *arena) {
    if (!arena->spare && pages_have_cached(UNIT)) restock(arena);
    if (!arena->spare) return NULL;
    struct span *span = span_of_link(arena->spare);
    list_remove(&arena->spare, &span->link);
    arena->spare_count--;
    arena->units_in_use++;
    return span;
}

struct span *units_take_fresh(struct arena *arena, bool will_be_filled, bool *is_resident) {
    struct range unit = {0};
    if (will_be_filled) unit = frontier_take_huge(&arena->frontier, UNIT, UNIT, arena->total.bytes);
    *is_resident = unit.start != NULL;
    if (!unit.start) unit = frontier_take_small(&arena->frontier, UNIT, UNIT);
    if (!unit.start)
        unit = pages_take((struct page_request){UNIT, UNIT, UNIT, PAGES_EITHER, false}, NULL);
    if (!unit.start) return NULL;
    arena->units_in_use++;
    arena_report_idle(arena);
    return own(arena, unit.start);
}

/* The oldest go, since the newest may still be in the processor's cache. */
static void release_oldest(struct arena *arena, size_t count) {
    struct link *leaving = NULL;
    for (; count && arena->spare; count--, arena->spare_count--) {
        struct link *oldest = arena->spare->prev;
        list_remove(&arena->spare, oldest);
        list_push(&leaving, oldest);
    }
    arena_report_idle(arena);
    pages_give_units(&leaving);
}

void units_retire(struct arena *arena, struct span *span) {
    list_push(&arena->spare, &span->link);
    arena->spare_count++;
    arena->units_in_use--;
    size_t keep = SPARE_LEAST + arena->spare_limit;
    if (arena->spare_count < keep + batch_of(arena)) return;
    arena->spare_overflowed = true;
    release_oldest(arena, arena->spare_count - keep);
}

void units_release_spare(struct arena *arena) {
    release_oldest(arena, arena->spare_count);
    if (arena->spare_limit)
        atomic_fetch_sub_explicit(&spare_limits, arena->spare_limit, memory_order_relaxed);
    arena->spare_limit = 0;
    arena->spare_overflowed = false;
}
