/* Huge pages for large blocks. Only the block's holder calls these, with no lock. */
#pragma once

#include "pages/runs.h"

/* Marks its first `bytes`, so that the kernel gives them huge pages where they are touched. */
void huge_block_allow(struct span *span, size_t bytes);

/* For units of a run that have no contents yet, and will be filled. Marking gives a huge page only
 * where all of one is fresh and in the block, so this faults in the others that are worth it. */
void huge_block_prepare(struct range range, const struct freshness *fresh);

/* To be called before its units change hands. */
void huge_block_forbid(struct span *span);
