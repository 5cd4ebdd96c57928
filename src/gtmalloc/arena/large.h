/* Large blocks: runs of whole units from the page pool or, past a size, direct mappings. */
#pragma once

#include "arena/arena.h"

/* Sizes are below SIZE_BEYOND_HOPE. NULL when out of memory or past a limit. */
void *large_alloc(struct arena *arena, size_t size, size_t alignment, bool zero);

/* The span of a pointer whose kind is neither small nor medium. NULL if it is not ours; the program
 * stops if it is ours and no live block. */
struct span *large_find(const void *block, size_t kind);

void large_free(struct span *span);

/* Whether it holds `size` already, with little to spare. */
bool large_suits(const struct span *span, size_t size);

/* Resizes where it is, or by moving pages. NULL means that the caller should copy instead. */
void *large_resize(struct span *span, size_t size);
