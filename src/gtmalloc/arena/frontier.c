#include "arena/frontier.h"

#include "base/instalment.h"
#include "base/os.h"
#include "pages/pages.h"

/* A partly used huge page wastes 1 MiB on average, which a smaller heap would notice. */
#define HUGE_FROM (12 * MIB)
#define LEAST_STEP (4 * (size_t)UNIT)

static _Atomic bool huge_pages_off;

void frontier_allow_huge_pages(bool allowed) {
    store_relaxed(&huge_pages_off, !allowed);
}

bool frontier_huge_pages_allowed(void) {
    return !load_relaxed(&huge_pages_off) && os_has_huge_pages();
}

static bool deserves_huge_pages(const struct frontier *frontier, size_t in_use) {
    return frontier_huge_pages_allowed() && min_size(frontier->handed_out, in_use) >= HUGE_FROM;
}

bool frontier_is_huge(const struct frontier *frontier, size_t in_use) {
    return (frontier->is_huge && frontier->rest.bytes) || deserves_huge_pages(frontier, in_use);
}

void frontier_retire(struct frontier *frontier) {
    if (frontier->rest.bytes) (frontier->is_huge ? pages_give : pages_give_fresh)(frontier->rest);
    frontier->rest = (struct range){0};
    frontier->is_huge = false;
}

static void fault_in_huge_page(char *start) {
    os_allow_huge_pages(start, HUGE_PAGE, true);
    *(volatile char *)start = 0;
    instalment_spend(HUGE_PAGE);
    os_allow_huge_pages(start, HUGE_PAGE, false);
}

static bool advance_by_huge_pages(struct frontier *frontier, size_t least) {
    struct range *rest = &frontier->rest;
    size_t more = round_up(least - rest->bytes, HUGE_PAGE);
    /* Growing in place leaves no remainder behind. */
    if (frontier->is_huge && rest->bytes &&
        pages_take_at(range_end(*rest),
                      (struct page_request){.least = more, .source = PAGES_FRESH})) {
        rest->bytes += more;
    } else {
        if (load_relaxed(&page_hints.has_many_holes)) return false;
        more = round_up(least, HUGE_PAGE);
        struct range range =
            pages_take((struct page_request){more, more, HUGE_PAGE, PAGES_FRESH, false}, NULL);
        if (!range.start) return false;
        frontier_retire(frontier);
        *rest = range;
    }
    frontier->is_huge = true;
    if (rest->bytes > least) fault_in_huge_page(range_end(*rest) - HUGE_PAGE);
    return true;
}

/* Marking a range waits for a fault in the one beside it, and meanwhile holds up every thread's
 * mmap. So only one arena at a time does this, and another takes small pages. */
static bool try_huge_pages(struct frontier *frontier, size_t least) {
    static _Atomic bool is_busy;
    if (atomic_exchange_explicit(&is_busy, true, memory_order_relaxed)) return false;
    bool has_advanced = advance_by_huge_pages(frontier, least);
    store_relaxed(&is_busy, false);
    return has_advanced;
}

static bool advance_by_small_pages(struct frontier *frontier, size_t least, size_t most) {
    frontier_retire(frontier);
    size_t step = clamp_size(round_up(frontier_step_after(frontier->handed_out), UNIT), LEAST_STEP,
                             HUGE_PAGE);
    /* What is taken ahead counts towards a limit, and keeps other arenas from using it. */
    if (load_relaxed(&page_hints.is_limited)) step = 0;
    struct page_request request = {least, max_size(most, step), UNIT, PAGES_FRESH, false};
    frontier->rest = pages_take(request, NULL);
    return frontier->rest.start != NULL;
}

struct range frontier_take(struct frontier *frontier, size_t least, size_t most, size_t in_use) {
    if (frontier->rest.bytes < least &&
        !(deserves_huge_pages(frontier, in_use) && try_huge_pages(frontier, least)) &&
        !advance_by_small_pages(frontier, least, most))
        return (struct range){0};
    struct range taken = {frontier->rest.start, min_size(most, frontier->rest.bytes)};
    frontier->rest = (struct range){range_end(taken), frontier->rest.bytes - taken.bytes};
    frontier->handed_out += taken.bytes;
    return taken;
}
