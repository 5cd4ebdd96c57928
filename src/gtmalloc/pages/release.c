#include "pages/release.h"

#include "base/instalment.h"
#include "base/os.h"
#include "pages/space.h"

/* What to release of a dirty run: its end, since runs are used from the front, and whole huge pages
 * where it has some, since releasing part of one splits it. */
static struct range part_to_release(struct range run, size_t wanted) {
    size_t step = HUGE_PAGE;
    if (align_up(run.start, step) + step > range_end(run)) step = max_size(UNIT, os_page_size());
    char *first = align_up(run.start, step), *end = align_down(range_end(run), step);
    if (first >= end) return (struct range){0};
    size_t bytes = min_size((size_t)(end - first), round_up(wanted, step));
    return (struct range){end - bytes, bytes};
}

/* The kernel refuses a whole range for one locked page in it. This returns a part at the end of the
 * range that it accepted or, with *discarded false, the last units if it refuses even those. */
static struct range discard_end(struct range range, size_t *refusals, bool *discarded) {
    size_t page = os_page_size(), least = max_size(UNIT, page);
    while (!(*discarded = os_discard(range.start, range.bytes)) && *refusals) {
        --*refusals;
        if (range.bytes == least) {
            for (char *at = range.start; at < range_end(range); at += page) os_discard(at, page);
            break;
        }
        size_t half = round_up(range.bytes / 2, least);
        range = (struct range){range_end(range) - half, half};
    }
    return range;
}

/* Keeps refused units out of the dirty set until the release is over, so that it gets past them. */
static void set_aside(struct link **refused, struct range range) {
    struct span *span = map_span(range.start);
    span->start = range.start;
    span->run_units = (uint32_t)(range.bytes / UNIT);
    list_push(refused, &span->link);
}

struct release release_dirty(struct release_order order, struct lock *pool_lock) {
    struct link *refused = NULL;
    struct release release = {0};
    while (order.refusals && runs_bytes(RUN_DIRTY) > order.keep) {
        size_t owed = runs_bytes(RUN_DIRTY) - order.keep;
        /* Locked pages are searched past at once, or every instalment would go on the same ones. */
        size_t due = refused ? owed : excess_over(owed, order.may_owe);
        size_t wanted = max_size(due, min_size(owed, instalment_left));
        release.is_cut_short = !wanted;
        if (release.is_cut_short) break;
        struct range run = runs_largest(RUN_DIRTY);
        struct range part = part_to_release(run, wanted), end = part;
        if (!part.start) break;
        runs_cut(run, part);
        lock_release(pool_lock);
        bool discarded = false;
        if (os_discard_clears())
            end = discard_end(part, &order.refusals, &discarded);
        else
            order.refusals = 0;
        lock_acquire(pool_lock);
        if (end.bytes < part.bytes)
            runs_add(RUN_DIRTY, (struct range){part.start, part.bytes - end.bytes});
        if (!discarded) {
            set_aside(&refused, end);
            continue;
        }
        release.bytes += end.bytes;
        run = runs_add(RUN_CLEAN, end);
        if (run.bytes >= order.unmap_from && space_can_track_hole(run))
            space_shrink(RUN_CLEAN, run, pool_lock);
    }
    while (refused) {
        struct span *span = span_of_link(refused);
        list_remove(&refused, refused);
        runs_add(RUN_DIRTY, (struct range){span->start, (size_t)span->run_units * UNIT});
    }
    return release;
}

void release_addresses(enum run_state state, size_t least, bool must, struct lock *pool_lock) {
    for (struct range run; (run = runs_largest(state)).bytes >= least;)
        if (!(must || space_can_track_hole(run)) || !space_shrink(state, run, pool_lock)) break;
}
