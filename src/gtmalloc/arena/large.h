/* Large blocks: runs of whole units from the page pool or, past a size, direct mappings. */
#pragma once

#include "arena/large_span.h"

/* It is called with the arena locked. Sizes are below SIZE_BEYOND_HOPE. NULL when out of
 * memory or past a limit. */
void *large_alloc_and_unlock(struct arena *arena, size_t size, struct forecast forecast,
                             size_t alignment, bool zero);

/* The span of a pointer whose kind is neither small nor medium. NULL if it is not ours; the program
 * stops if it is ours and no live block. */
struct span *large_find(const void *block, size_t kind);

/* Some room to grow into is allowed, since it costs nothing while it is untouched. */
static inline bool large_size_suits(size_t usable, size_t size) {
    return size <= usable && usable - size <= size / 8 + UNIT + SMALL_PAGE;
}

/* Whether it holds `size` already, with little to spare but the rest of a huge page. */
static inline bool large_suits(const struct span *span, size_t size) {
    size_t usable = large_usable(span);
    return large_size_suits(usable, size) ||
           (span->large.is_rounded && size <= usable && usable - size <= size / 8 + HUGE_PAGE);
}

/* Makes the first `size` bytes of a block zeros. */
void large_clear(struct span *span, size_t size);

void large_free(struct span *span);
