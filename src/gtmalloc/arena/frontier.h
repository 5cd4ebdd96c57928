/* Where an arena gets fresh memory that will be filled: a range that it takes from the page pool
 * ahead of need and, once the arena has grown enough, has the kernel back with huge pages. So huge
 * pages cost an arena at most one that is partly used.
 *
 * The pool is marked MADV_NOHUGEPAGE at rest, and a range allows huge pages only for the moment of
 * its first touch. Thus no stray byte costs 2 MiB, khugepaged never refills what was given back,
 * and the system's setting has the last word.
 */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

/* Its arena's lock guards it. */
struct frontier {
    struct range rest; /* Zeros that have not been handed out. */
    bool is_huge;
    size_t handed_out; /* In this process: a forked child starts again from 0. */
};

/* Between `least` and `most` bytes of zeros, or nothing. `in_use` is what the arena has out. Of a
 * range that covers whole huge pages, the caller marks those itself. */
struct range frontier_take(struct frontier *frontier, size_t least, size_t most, size_t in_use);

/* Whether what it hands out next would be resident at once. */
bool frontier_is_huge(const struct frontier *frontier, size_t in_use);

/* Returns what it holds to the page pool. */
void frontier_retire(struct frontier *frontier);

/* How much fresh memory in small pages to take ahead. That costs addresses, which mlockall counts,
 * and spares threads the pool's lock. */
static inline size_t frontier_step_after(size_t taken) {
    return process_has_one_thread() ? taken / 8 : taken * 2;
}

/* These two need no lock. */
void frontier_allow_huge_pages(bool allowed);
bool frontier_huge_pages_allowed(void);
