#include "arena/huge_blocks.h"

#include "arena/fault_cost.h"
#include "arena/frontier.h"
#include "base/os.h"
#include "pages/pages.h"

/* The kernel seldom has this much in small pages that are any cheaper, and the TLB could not reach
 * it. */
#define HUGE_AT_ANY_COST (128 * MIB)

/* Faulting in this much in small pages takes about as long as replacing them by a huge one. */
#define WORTH_A_HUGE_PAGE (HUGE_PAGE / 8)

/* Each such block splits a mapping, of which the kernel allows 65,530. */
enum { MOST_HUGE_PAGED_BLOCKS = 2048 };

static _Atomic size_t huge_paged_blocks; /* A rough bound. */

/* The whole huge pages within the first `bytes`. A direct mapping is marked whole,
 * because mremap refuses a range with two sets of flags. */
static struct range huge_paged_part(const struct span *span, size_t bytes) {
    if (span->large.is_direct) return (struct range){span->start, bytes ? span->large.bytes : 0};
    return range_of_whole_huge_pages((struct range){span->start, bytes});
}

void huge_block_allow(struct span *span, size_t bytes) {
    struct range part = huge_paged_part(span, bytes);
    if (part.bytes < HUGE_PAGE || span->large.allows_huge_pages || !frontier_huge_pages_allowed() ||
        load_relaxed(&huge_paged_blocks) >= MOST_HUGE_PAGED_BLOCKS)
        return;
    if (part.bytes < HUGE_AT_ANY_COST && !fault_cost_try_huge_page()) return;
    atomic_fetch_add_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = true;
    os_allow_huge_pages(part.start, part.bytes, true);
}

/* The rest of the huge page must be free, and goes back to the pool as cached memory. */
static void renew(char *page, struct range own) {
    struct range before = {page, (size_t)(own.start - page)};
    struct range after = {range_end(own), HUGE_PAGE - before.bytes - own.bytes};
    if (!fault_cost_favours_replacing() || !pages_take_beside(before, after)) return;
    fault_cost_renew(page);
    if (before.bytes) pages_give(before);
    if (after.bytes) pages_give(after);
}

void huge_block_prepare(struct range range, const struct freshness *fresh) {
    if (fresh->bytes < WORTH_A_HUGE_PAGE || !frontier_huge_pages_allowed()) return;
    const uint8_t *units = fresh->units;
    for (char *page = align_down(range.start, HUGE_PAGE);
         page < range_end(range) && fault_cost_favours_huge_pages(); page += HUGE_PAGE, units++) {
        struct range own = range_in_huge_page(range, page);
        size_t fresh_bytes = min_size((size_t)*units * UNIT, own.bytes);
        if (fresh_bytes == HUGE_PAGE)
            os_prepare_for_huge_pages(page, HUGE_PAGE);
        else if (fresh_bytes >= WORTH_A_HUGE_PAGE)
            renew(page, own);
    }
}

void huge_block_forbid(struct span *span) {
    if (!span->large.allows_huge_pages) return;
    atomic_fetch_sub_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = false;
    struct range part = huge_paged_part(span, span->large.bytes);
    os_allow_huge_pages(part.start, part.bytes, false);
}
