#include "arena/small.h"

#include "arena/fault_cost.h"
#include "arena/medium.h"
#include "arena/sparse.h"
#include "arena/units.h"
#include "base/os.h"
#include "pages/pages.h"

/* A slab that is faulted in ahead wastes half of itself, which a smaller class would notice. */
#define POPULATE_FROM (32 * (size_t)UNIT)

enum { GAPS_IN_A_BATCH = 8, SLABS_BETWEEN_REVIEWS = 8 };

enum source { FROM_NOWHERE, FROM_OPEN_SLAB, FROM_AJAR_SLAB, FROM_CARVING, FROM_GAPS };

static size_t take_from_gap(struct arena *arena, size_t size, size_t alignment, size_t most,
                            char **first) {
    size_t count = mixed_take_row(arena, size, alignment, most, first);
    if (count || !sparse_donate(arena, size, alignment)) return count;
    return mixed_take_row(arena, size, alignment, most, first);
}

static bool take_gaps(struct arena *arena, size_t size_class, size_t most, struct batch *row) {
    size_t size = class_size(size_class);
    row->count = take_from_gap(arena, size, natural_alignment(size), most, (char **)&row->first);
    return row->count != 0;
}

/* How much a class must hold before its next slab may be resident at once. One that has not filled
 * a slab may be a rare one, which never will; and a small arena would notice half a slab each. */
static size_t resident_from(const struct arena *arena) {
    return arena->total.bytes < LARGE_HEAP ? 4 * UNIT : UNIT;
}

/* Finds the class some room. For FROM_GAPS, it has already taken a row of up to `most` blocks. */
static enum source find_room(struct arena *arena, size_t size_class, size_t most,
                             struct batch *row) {
    struct slab_class *class = &arena->classes[size_class];
    class->asked_at = arena->slabs_started;
    if (class->slabs[SLAB_OPEN]) return FROM_OPEN_SLAB;
    if (class->carving) return FROM_CARVING;
    if (class->slabs[SLAB_AJAR] && !arena->spare) return FROM_AJAR_SLAB;
    if (arena->sizes_drift && !mixed_can_afford_relief(arena) &&
        take_gaps(arena, size_class, most, row))
        return FROM_GAPS;
    struct span *unit = units_take_cached(arena);
    if (!unit && medium_release_longest(arena)) unit = units_take_cached(arena);
    bool is_resident = true;
    if (!unit) {
        bool is_relieved = mixed_take_relief(arena);
        if (!is_relieved && take_gaps(arena, size_class, most, row)) return FROM_GAPS;
        unit = units_take_fresh(arena, class->held.bytes >= resident_from(arena), &is_resident);
        if (!unit && is_relieved && take_gaps(arena, size_class, most, row)) return FROM_GAPS;
    }
    if (!unit) return FROM_NOWHERE;
    if (!is_resident && class->held.bytes >= POPULATE_FROM && UNIT >= os_page_size()) {
        fault_cost_populate(unit->start, UNIT);
        is_resident = true;
    }
    arena_note_growth(arena);
    slab_start(arena, size_class, unit);
    unit->slab.has_clean_end = !is_resident;
    if (++arena->slabs_started % SLABS_BETWEEN_REVIEWS == 0) sparse_review(arena);
    return FROM_CARVING;
}

static enum slab_state state_for(enum source source) {
    return source == FROM_OPEN_SLAB ? SLAB_OPEN : SLAB_AJAR;
}

/* Links a row from one gap, and adds those of a few more. */
static void gather_gaps(struct arena *arena, size_t size, size_t most, struct batch *batch) {
    chain_link_row(batch->first, batch->count, size, NULL);
    for (int gaps = 1; gaps < GAPS_IN_A_BATCH && batch->count < most; gaps++) {
        char *first;
        size_t count =
            mixed_take_row(arena, size, natural_alignment(size), most - batch->count, &first);
        if (!count) return;
        chain_link_row(first, count, size, batch->first);
        batch->first = first;
        batch->count += count;
    }
}

struct batch small_take_batch(struct arena *arena, size_t size_class, size_t bytes) {
    struct batch batch = {0};
    /* Fresh blocks come at most a page at a time, since linking them touches them. */
    uint32_t size = (uint32_t)class_size(size_class), fresh = (uint32_t)min_size(bytes, SMALL_PAGE);
    size_t most = max_size(fresh / size, 1);
    enum source source = find_room(arena, size_class, most, &batch);
    if (source == FROM_GAPS) {
        gather_gaps(arena, size, most, &batch);
    } else if (source == FROM_CARVING) {
        batch.count = slab_carve(arena, size_class, fresh, (char **)&batch.first);
        batch.is_row = true;
    } else if (source != FROM_NOWHERE) {
        if (bytes > SMALL_PAGE) most = UNIT;
        batch.count = slab_take_chain(arena, size_class, state_for(source), most, &batch.first);
    }
    return batch;
}

struct batch small_take_row(struct arena *arena, size_t size_class, bool wants_more) {
    struct batch row = {.is_row = true};
    if (!arena_admits(arena, class_size(size_class))) return row;
    enum source source = find_room(arena, size_class, wants_more ? UNIT : 1, &row);
    if (source == FROM_CARVING) {
        /* A page at a time until the class has filled a slab. */
        size_t bytes = arena->classes[size_class].held.bytes > UNIT ? UNIT : SMALL_PAGE;
        row.count = slab_carve(arena, size_class, wants_more ? bytes : 1, (char **)&row.first);
    } else if (source == FROM_OPEN_SLAB || source == FROM_AJAR_SLAB) {
        row.count = slab_take_chain(arena, size_class, state_for(source), 1, &row.first);
        if (!chain_is_sealed(row.first)) die_overwritten(row.first);
        chain_unseal(row.first);
    }
    return row;
}

void *small_take_mixed(struct arena *arena, size_t size, size_t alignment, bool may_grow) {
    static const struct bounds no_blocks;
    char *block = NULL;
    size = round_up(max_size(size, 1), STEP);
    if (!arena_admits(arena, size)) return NULL;
    if (!take_from_gap(arena, size, alignment, 1, &block) && may_grow) {
        struct span *unit = units_take_cached(arena);
        bool will_be_filled = size <= SMALL_PAGE && alignment <= SMALL_PAGE, is_resident;
        if (!unit) unit = units_take_fresh(arena, will_be_filled, &is_resident);
        if (!unit) return NULL;
        if (mixed_adopt(arena, unit, &no_blocks, UNIT))
            mixed_take_row(arena, size, alignment, 1, &block);
        else
            units_retire(arena, unit);
    }
    return block ? chain_unseal(block) : NULL;
}
