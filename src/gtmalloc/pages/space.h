/* The pool's address space: growing it and giving it back. The page pool's lock guards this. */
#pragma once

#include "pages/runs.h"

size_t space_mapped(void);

/* Maps more, so that the clean set has room for `bytes` at `alignment`. */
bool space_grow(size_t bytes, size_t alignment);

/* Unmaps a clean run, as far as it is whole pages. */
void space_shrink(struct range run);

/* Makes the whole units of another mapping part of the pool, and returns them for the caller to
 * add to a set. The rest is unmapped. An empty result leaves the mapping as it was. */
struct range space_adopt(char *start, size_t bytes);

/* Strikes off units that were moved out of the pool by mremap. */
void space_forget(size_t bytes);
