#include "arena/promotion.h"

#include "arena/density.h"
#include "arena/fault_cost.h"
#include "arena/frontier.h"
#include "base/os.h"
#include "pages/map.h"
#include "pages/pages.h"

/* Promotion takes a few milliseconds, which a smaller program would notice. */
#define PROMOTE_FROM (64 * MIB)
/* Blocks that did not come from a frontier lie in between. */
#define FIRST_MEMORY (LARGE_HEAP + 2 * HUGE_PAGE)

enum { PROBED_PARTS = 4 };

static bool is_slabs_and_regions(const char *start) {
    for (const char *unit = start; unit < start + HUGE_PAGE; unit += UNIT) {
        size_t kind = map_kind(unit);
        if (!kind_is_class(kind) && kind != KIND_MIXED && kind != KIND_MEDIUM) return false;
    }
    return true;
}

static bool is_filled(const char *start) {
    size_t part = HUGE_PAGE / PROBED_PARTS, parts_with_gaps = 0;
    for (const char *at = start; at < start + HUGE_PAGE; at += part)
        parts_with_gaps += !density_is_high(at, part, 0, DENSITY_SHARED);
    return parts_with_gaps <= 1;
}

void promotion_before_fork(void) {
    /* A later fork may find them cheap again. */
    if (!fault_cost_favours_huge_pages()) return;
    char *first = frontier_forget_first();
    /* A worker shares its first memory with its parent. */
    if (!first || load_relaxed(&page_hints.is_worker) || pages_totals().in_use < PROMOTE_FROM ||
        !frontier_huge_pages_allowed() || !fault_cost_kernel_grants_huge_pages())
        return;
    first = align_down(first, HUGE_PAGE);
    for (char *start = first; start < first + FIRST_MEMORY; start += HUGE_PAGE) {
        if (!fault_cost_favours_huge_pages()) return;
        if (!is_slabs_and_regions(start) || !is_filled(start)) continue;
        uint64_t began = os_ticks();
        os_collapse(start);
        fault_cost_note_huge_page(began);
    }
}
