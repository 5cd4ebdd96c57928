/* What the rest of the library needs of gt_heap. */
#pragma once

#include "base/lock.h"
#include "gtmalloc.h"

/* Gives whole free units to the page pool. The heap is in no buffer, and nobody else is using it.
 */
void heap_trim(gt_heap *heap);

void heap_at_fork(enum fork_step step);
