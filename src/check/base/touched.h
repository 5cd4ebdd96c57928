/* The parts of a range that are in memory or in swap. The rest has never been written, and reading
 * it would fault in every page of a large reservation. */
#pragma once

#include "check/base/mappings.h"

typedef void extent_visitor(struct extent extent, void *context);

/* Visits them in order. Short ranges, and all where the kernel does not tell, are visited whole. */
void touched_for_each(struct extent range, extent_visitor *visit, void *context);
