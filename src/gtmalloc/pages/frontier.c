#include "pages/frontier.h"

#include "base/os.h"
#include "pages/space.h"

/* A partly used huge page wastes 1 MiB on average, which a smaller heap would notice. */
#define HUGE_FROM (12 * MIB)

enum { EARLY_STRETCHES = 16 };

static _Atomic bool huge_pages_off; /* A setting: it orders nothing. */

static struct {
    struct range rest;
    bool is_huge;
    size_t handed_out;
    char *early[EARLY_STRETCHES]; /* Stretches of small pages, to collapse once the heap is big. */
    size_t early_count;
} frontier;

void frontier_allow_huge_pages(bool allowed) {
    store_relaxed(&huge_pages_off, !allowed);
}

bool frontier_huge_pages_allowed(void) {
    return !load_relaxed(&huge_pages_off) && os_has_huge_pages();
}

size_t frontier_resident(void) {
    return frontier.is_huge ? frontier.rest.bytes : 0;
}

void frontier_retire(void) {
    if (frontier.rest.bytes) runs_add(frontier.is_huge ? RUN_DIRTY : RUN_CLEAN, frontier.rest);
    frontier.rest = (struct range){0};
}

static char *claim_stretch(size_t in_use) {
    struct range run = runs_find(RUN_CLEAN, HUGE_PAGE, HUGE_PAGE);
    if (!run.start) {
        /* Rather fill the holes of a fragmented pool than let its address space run away. */
        if (runs_bytes(RUN_CLEAN) > in_use + 2 * HUGE_PAGE) return NULL;
        if (!space_grow(HUGE_PAGE, HUGE_PAGE)) return NULL;
        run = runs_find(RUN_CLEAN, HUGE_PAGE, HUGE_PAGE);
        if (!run.start) return NULL;
    }
    char *stretch = align_up(run.start, HUGE_PAGE);
    runs_cut(run, (struct range){stretch, HUGE_PAGE});
    return stretch;
}

static bool is_densely_used(const char *stretch) {
    size_t dense = 0;
    for (size_t offset = 0; offset < HUGE_PAGE; offset += UNIT) {
        size_t kind = map_kind(stretch + offset);
        if (kind == KIND_FREED || kind == KIND_LARGE) return false;
        dense += kind != KIND_UNKNOWN;
    }
    return dense >= HUGE_PAGE / UNIT * 7 / 8;
}

/* Under the pool's lock, so that no part can be unmapped meanwhile; one at a time, to keep that
 * short. */
static void collapse_an_early_stretch(void) {
    char *stretch = frontier.early[--frontier.early_count];
    if (!is_densely_used(stretch)) return;
    os_allow_huge_pages(stretch, HUGE_PAGE, true);
    os_collapse(stretch, HUGE_PAGE);
    os_allow_huge_pages(stretch, HUGE_PAGE, false);
}

static void fault_in_huge_page(char *stretch) {
    os_allow_huge_pages(stretch, HUGE_PAGE, true);
    *(volatile char *)stretch = 0;
    os_allow_huge_pages(stretch, HUGE_PAGE, false);
}

static bool advance(size_t in_use, struct lock *pool_lock) {
    char *stretch = claim_stretch(in_use);
    if (!stretch) return false;
    bool huge = frontier_huge_pages_allowed() && min_size(frontier.handed_out, in_use) >= HUGE_FROM;
    if (huge) {
        if (frontier.early_count) collapse_an_early_stretch();
        lock_release(pool_lock);
        fault_in_huge_page(stretch);
        lock_acquire(pool_lock);
    } else if (frontier.handed_out < HUGE_FROM && frontier.early_count < EARLY_STRETCHES) {
        frontier.early[frontier.early_count++] = stretch;
    }
    frontier_retire();
    frontier.rest = (struct range){stretch, HUGE_PAGE};
    frontier.is_huge = huge;
    return true;
}

struct range frontier_take(size_t least, size_t most, size_t in_use, struct lock *pool_lock) {
    if (frontier.rest.bytes < least && !advance(in_use, pool_lock)) return (struct range){0};
    struct range taken = {frontier.rest.start, min_size(most, frontier.rest.bytes)};
    frontier.rest = (struct range){range_end(taken), frontier.rest.bytes - taken.bytes};
    frontier.handed_out += taken.bytes;
    return taken;
}
