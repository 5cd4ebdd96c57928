#include "arena/huge_blocks.h"

#include "arena/fault_cost.h"
#include "arena/frontier.h"
#include "base/os.h"

/* The kernel seldom has this much in small pages that are any cheaper, and the TLB could not reach
 * it. */
#define HUGE_AT_ANY_COST (128 * MIB)

/* Each such block splits a mapping, of which the kernel allows 65,530. */
enum { MOST_HUGE_PAGED_BLOCKS = 2048 };

static _Atomic size_t huge_paged_blocks; /* A rough bound. */

/* The whole huge pages within the first `bytes`. A direct mapping is marked whole,
 * because mremap refuses a range with two sets of flags. */
static struct range huge_paged_part(const struct span *span, size_t bytes) {
    if (span->large.is_direct) return (struct range){span->start, bytes ? span->large.bytes : 0};
    char *start = align_up(span->start, HUGE_PAGE);
    char *end = align_down(span->start + bytes, HUGE_PAGE);
    return (struct range){start, start < end ? (size_t)(end - start) : 0};
}

void huge_block_allow(struct span *span, size_t bytes, bool is_fresh) {
    struct range part = huge_paged_part(span, bytes);
    if (part.bytes < HUGE_PAGE || span->large.allows_huge_pages || !frontier_huge_pages_allowed() ||
        load_relaxed(&huge_paged_blocks) >= MOST_HUGE_PAGED_BLOCKS)
        return;
    if (part.bytes < HUGE_AT_ANY_COST && !fault_cost_try_huge_page()) return;
    atomic_fetch_add_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = true;
    if (is_fresh && !span->large.is_direct) os_prepare_for_huge_pages(part.start, part.bytes);
    os_allow_huge_pages(part.start, part.bytes, true);
}

void huge_block_forbid(struct span *span) {
    if (!span->large.allows_huge_pages) return;
    atomic_fetch_sub_explicit(&huge_paged_blocks, 1, memory_order_relaxed);
    span->large.allows_huge_pages = false;
    struct range part = huge_paged_part(span, span->large.bytes);
    os_allow_huge_pages(part.start, part.bytes, false);
}
