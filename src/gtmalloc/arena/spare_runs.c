#include "arena/spare_runs.h"

#include "arena/density.h"
#include "pages/pages.h"

/* Longer blocks are too few for the pool's lock to matter. */
#define LONGEST_BLOCK (FITTED_MAX + (size_t)UNIT)
/* Enough for the gaps between the live blocks. Little of it is resident. */
#define LEAST_KEPT (2 * MIB)
#define KEPT_PER_LIVE_BYTE 4
#define MOST_KEPT (16 * MIB)

/* Runs are kept only after this many frees, and while one that is tried as often is mostly
 * untouched. */
enum { FREES_BETWEEN_PROBES = 512 };

static struct range remove_run(struct spare_runs *spare, struct range *run) {
    struct range removed = *run;
    *run = spare->runs[--spare->count];
    spare->bytes -= removed.bytes;
    return removed;
}

static void add_run(struct spare_runs *spare, struct range run) {
    spare->runs[spare->count++] = run;
    spare->bytes += run.bytes;
}

static struct range *shortest_from(struct spare_runs *spare, size_t least) {
    struct range *found = NULL;
    for (struct range *run = spare->runs; run < spare->runs + spare->count; run++)
        if (run->bytes >= least && (!found || run->bytes < found->bytes)) found = run;
    return found;
}

struct range spare_runs_take(struct spare_runs *spare, size_t bytes) {
    struct range *found = shortest_from(spare, bytes);
    spare->is_wanted = true;
    if (!found) return (struct range){0};
    struct range run = remove_run(spare, found);
    if (run.bytes > bytes) add_run(spare, (struct range){run.start + bytes, run.bytes - bytes});
    return (struct range){run.start, bytes};
}

static void release_shortest(struct spare_runs *spare) {
    struct range run = remove_run(spare, shortest_from(spare, 0));
    pages_count_unproven(-(ptrdiff_t)run.bytes);
    pages_give(run);
}

bool spare_runs_put(struct spare_runs *spare, struct range run) {
    if (run.bytes > LONGEST_BLOCK || load_relaxed(&page_hints.is_limited)) return false;
    /* Runs that pile up may come from another phase of the program, which fills its blocks. */
    bool is_piling_up = spare->bytes > spare->bytes_at_probe + LEAST_KEPT;
    if (++spare->frees % FREES_BETWEEN_PROBES == 0 || is_piling_up) {
        spare->bytes_at_probe = spare->bytes;
        spare->is_open = !density_is_half_full(run.start, run.bytes, DENSITY_HELD);
        if (!spare->is_open) spare_runs_release(spare);
    }
    if (!spare->is_open) return false;
    for (struct range *other = spare->runs + spare->count; other-- > spare->runs;) {
        if (range_end(*other) == run.start)
            run.start = other->start;
        else if (other->start != range_end(run))
            continue;
        run.bytes += remove_run(spare, other).bytes;
    }
    if (spare->count == SPARE_RUNS) release_shortest(spare);
    add_run(spare, run);
    return true;
}

void spare_runs_bound(struct spare_runs *spare, size_t live) {
    while (spare->bytes > min_size(LEAST_KEPT + KEPT_PER_LIVE_BYTE * live, MOST_KEPT))
        release_shortest(spare);
}

void spare_runs_release(struct spare_runs *spare) {
    while (spare->count) release_shortest(spare);
}
