/* What the rest of the library needs of gt_heap. */
#pragma once

#include "base/lock.h"
#include "gtmalloc.h"

/* Gives the heap's whole free units to the page pool. */
void heap_release_free(gt_heap *heap);

void heap_at_fork(enum fork_step step);
