/* Where fresh memory for densely used units comes from: one stretch, a huge page long, that all
 * threads share. So huge pages cost the process at most one that is partly used.
 *
 * The pool is marked MADV_NOHUGEPAGE at rest, and a stretch allows huge pages only for the moment
 * of its first touch. Thus no stray byte costs 2 MiB, khugepaged never refills what we gave back,
 * and the kernel merges the mapping again.
 */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

/* All of these need the page pool's lock. */

/* Between `least` and `most` bytes of zeros, or nothing. May drop `pool_lock` for a while. */
struct range frontier_take(size_t least, size_t most, size_t in_use, struct lock *pool_lock);

/* What it holds that is resident and not yet handed out. */
size_t frontier_resident(void);

/* Returns what it holds to the free runs. */
void frontier_retire(void);

/* These two need no lock. */
void frontier_allow_huge_pages(bool allowed);
bool frontier_huge_pages_allowed(void);
