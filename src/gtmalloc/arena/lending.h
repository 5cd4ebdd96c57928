/* An arena that would otherwise grow first uses the free room of the others. So threads that take
 * turns need no more memory than one would. A lender that is busy is passed over, and so threads
 * that run side by side each end up with room of their own.
 *
 * The caller has locked the borrower. What is lent stays the lender's, and goes back there.
 */
#pragma once

#include "arena/small.h"

/* A medium block, as from medium_alloc. */
void *lending_take_medium(struct arena *borrower, size_t size, size_t alignment, size_t *dirty);

/* As small_take_batch, but only from an open slab of the lender's. */
struct batch lending_take_batch(struct arena *lender, size_t size_class, size_t bytes);

/* An arena whose slabs of this class have much free, or NULL. */
struct arena *lending_find_slabs(struct arena *borrower, size_t size_class);
