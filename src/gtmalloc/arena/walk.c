#include "arena/walk.h"

#include "arena/direct.h"
#include "arena/giving.h"
#include "arena/large.h"
#include "arena/slab.h"
#include "arena/sparse.h"

bool walk_is_small_block(const void *block, size_t size) {
    size_t offset = (uintptr_t)block % UNIT;
    if (map_kind(block) != class_of(size)) return mixed_size(block) == size;
    return offset % size == 0 && offset + size <= UNIT;
}

static int walk_unit(char *unit, const struct bounds *bounds, block_visitor *visit, void *context) {
    int stop = 0;
    for (size_t step = 0; !stop && (step = step_set_next(bounds->firsts, step)) < UNIT_STEPS;
         step++)
        stop = visit(unit + step * STEP, bounds_length(bounds, step) * STEP, context);
    return stop;
}

static int walk_slabs(struct link *slabs, block_visitor *visit, void *context) {
    list_for_each(link, slabs) {
        const struct span *span = span_of_link(link);
        struct bounds bounds;
        sparse_find_bounds(span, &bounds);
        int stop = walk_unit(span->start, &bounds, visit, context);
        if (stop) return stop;
    }
    return 0;
}

int walk_blocks(struct arena *arena, block_visitor *visit, void *context) {
    int stop = 0;
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        for (int state = 0; state < SLAB_STATES && !stop; state++)
            stop = walk_slabs(arena->classes[size_class].slabs[state], visit, context);
    bins_for_each(bin, &arena->mixed)
        list_for_each(link, arena->mixed.lists[bin]) {
            struct span *span = span_of_link(link);
            if (!stop) stop = walk_unit(span->start, span->mixed.bounds, visit, context);
        }
    list_for_each(link, arena->medium.units) {
        struct span *span = span_of_link(link);
        if (!stop && span->starts_region) stop = fit_walk(chunk_at(span->start), visit, context);
    }
    list_for_each(link, arena->large) {
        struct span *span = span_of_link(link);
        if (!stop) stop = visit(large_block(span), large_usable(span), context);
    }
    return stop;
}

size_t walk_block_size(const struct arena *arena, const void *address) {
    size_t kind = map_kind_acquire(address);
    if (kind == KIND_FREED) return 0;
    const struct span *span = kind == KIND_UNKNOWN
                                  ? direct_find(align_down((char *)address, SMALL_PAGE))
                                  : map_span(address);
    if (!span || load_relaxed(&span->owner) != arena) return 0;
    if (kind == KIND_MIXED) return mixed_size(address);
    if (kind == KIND_UNKNOWN || kind == KIND_LARGE)
        return large_block(span) == address ? large_usable(span) : 0;
    if (kind != KIND_MEDIUM) return slab_has_out(span, address) ? span->block_size : 0;
    bool has_header = address != span->start || !span->starts_region;
    return has_header && chunk_is_live(chunk_of(address)) ? chunk_usable(chunk_of(address)) : 0;
}

static bool is_owned_as(struct span *span, const struct arena *arena, size_t kind) {
    return span->owner == arena && map_kind(span->start) == kind && map_span(span->start) == span;
}

static const char *verify_slabs(struct arena *arena, size_t size_class, int state, size_t *out) {
    struct slab_class *class = &arena->classes[size_class];
    size_t kind = arena->role == ARENA_HEAP ? KIND_HEAP_SLAB : size_class;
    list_for_each(link, class->slabs[state]) {
        struct span *span = span_of_link(link);
        const struct slab *slab = &span->slab;
        struct bounds bounds;
        if (!is_owned_as(span, arena, kind) || span->block_size != class_size(size_class) ||
            slab->state != state || (slab->carved < slab->capacity) != (class->carving == span))
            return "a slab is in the wrong list";
        if (slab->used + slab->free_count != slab->carved || slab->carved > slab->capacity ||
            !slab->used || slab->free_count >= slab->changes_at ||
            (state != SLAB_CLOSED && !slab->free_count))
            return "a slab's counts disagree";
        if (!sparse_find_bounds(span, &bounds)) return "a freed small block was overwritten";
        *out += (size_t)slab->used * span->block_size;
    }
    return NULL;
}

static const char *verify_class(struct arena *arena, size_t size_class) {
    size_t out = arena->classes[size_class].in_mixed;
    const char *fault = NULL;
    for (int state = 0; state < SLAB_STATES && !fault; state++)
        fault = verify_slabs(arena, size_class, state, &out);
    if (!fault && out != arena->classes[size_class].tally.bytes) fault = "small blocks were lost";
    return fault;
}

static const char *verify_mixed(struct arena *arena) {
    size_t out = 0;
    bins_for_each(bin, &arena->mixed)
        list_for_each(link, arena->mixed.lists[bin]) {
            struct span *span = span_of_link(link);
            size_t free_steps = 0;
            if (!is_owned_as(span, arena, KIND_MIXED) || bin_of(span->mixed.listed_under) != bin)
                return "a mixed unit is in the wrong list";
            bounds_for_each_gap(gap, span->mixed.bounds) free_steps += gap.to - gap.from;
            if (free_steps != span->mixed.free_steps) return "a mixed unit's counts disagree";
            out += UNIT - free_steps * STEP;
        }
    for (size_t i = 0; i <= LAST_CLASS; i++) out -= arena->classes[i].in_mixed;
    return out ? "blocks of mixed units were lost" : NULL;
}

static const char *verify_medium(struct arena *arena) {
    struct fit_census census = {0};
    size_t units = 0;
    list_for_each(link, arena->medium.units) {
        struct span *span = span_of_link(link);
        units++;
        if (!is_owned_as(span, arena, KIND_MEDIUM)) return "a medium unit is in the wrong list";
        if (!span->starts_region) continue;
        size_t left = arena->medium.held.bytes - census.region_bytes;
        const char *fault = fit_verify_region(chunk_at(span->start), left, &census);
        if (fault) return fault;
    }
    if (units * UNIT != arena->medium.held.bytes || census.region_bytes != units * UNIT ||
        census.out_bytes != arena->medium.tally.bytes)
        return "medium blocks were lost";
    return fit_verify_lists(&arena->medium.fit, census.free_bytes);
}

static const char *verify_large(struct arena *arena) {
    size_t out = 0;
    list_for_each(link, arena->large) {
        struct span *span = span_of_link(link);
        bool is_known = span->large.is_direct ? direct_find(span->start) == span
                                              : is_owned_as(span, arena, KIND_LARGE);
        if (!is_known) return "a large block is missing from the map";
        out += large_usable(span);
    }
    return out == arena->large_tally.bytes ? NULL : "large blocks were lost";
}

const char *walk_verify(struct arena *arena) {
    give_inbox_if_any(arena);
    const char *fault = verify_medium(arena);
    if (!fault) fault = verify_mixed(arena);
    if (!fault) fault = verify_large(arena);
    size_t total = arena->medium.tally.bytes + arena->large_tally.bytes;
    for (size_t size_class = 0; size_class <= LAST_CLASS && !fault; size_class++) {
        fault = verify_class(arena, size_class);
        total += arena->classes[size_class].tally.bytes;
    }
    return fault || total == arena->total.bytes ? fault : "an arena's totals disagree";
}
