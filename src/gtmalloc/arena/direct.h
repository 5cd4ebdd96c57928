/* Blocks with a mapping of their own, which mremap can grow without a copy.
 *
 * The kernel moves such a mapping to any page, so these are found through a hash table and not
 * the unit map: a move then needs no memory, and cannot fail halfway.
 */
#pragma once

#include "base/lock.h"
#include "pages/map.h"

/* `bytes` of zeros, rounded up to pages, or NULL. */
struct span *direct_new(size_t bytes, size_t alignment);

/* Moves a range of the page pool into a larger mapping of its own. NULL leaves it as it was. */
struct span *direct_from_pool(char *start, size_t bytes, size_t new_bytes);

bool direct_resize(struct span *span, size_t bytes);
void direct_delete(struct span *span);

/* The block that starts exactly at `address`, or NULL. */
struct span *direct_find(const void *address);

size_t direct_count(void);
void direct_at_fork(enum fork_step step);
