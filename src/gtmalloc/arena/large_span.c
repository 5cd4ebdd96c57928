#include "arena/large_span.h"

#include "arena/direct.h"
#include "arena/huge_blocks.h"
#include "pages/pages.h"

struct span *large_span_of_run(struct range run) {
    if (!run.start) return NULL;
    struct span *span = map_span(run.start);
    span->start = run.start;
    span->large = (struct large){.bytes = run.bytes};
    map_set_kind(run.start, 1, KIND_LARGE);
    return span;
}

void large_span_place(struct span *span, size_t offset, size_t size) {
    size_t extra = min_size(excess_over(span->large.bytes, round_up(size, UNIT)), UNIT);
    span->large.offset = (uint16_t)offset;
    span->large.overhead = (uint16_t)max_size(offset, extra);
}

void large_span_discard(struct span *span) {
    huge_block_forbid(span);
    if (span->large.is_direct) {
        direct_delete(span);
        return;
    }
    map_set_kind(span->start, 1, KIND_FREED);
    pages_give_block((struct range){span->start, span->large.bytes});
}

void large_span_enrol(struct arena *arena, struct span *span) {
    store_relaxed(&span->owner, arena);
    list_append(&arena->large, &span->link);
    arena_count_out(arena, &arena->large_tally, large_usable(span));
}

void large_span_strike_off(struct arena *arena, struct span *span) {
    forecast_note_end(arena, span);
    list_remove(&arena->large, &span->link);
    arena_count_back(arena, &arena->large_tally, large_usable(span));
}

ptrdiff_t large_span_unproven(const struct span *span) {
    return span->large.is_unproven ? (ptrdiff_t)span->large.bytes : 0;
}

bool large_span_keep_spare(struct arena *arena, const struct span *span, struct range run) {
    bool is_kept = false;
    if (span->large.is_unproven && !span->large.is_direct && arena->role != ARENA_HEAP) {
        map_set_kind(run.start, 1, KIND_FREED);
        is_kept = spare_runs_put(&arena->spare_runs, run);
    }
    spare_runs_bound(&arena->spare_runs, arena->large_tally.bytes);
    return is_kept;
}
