/* realloc of a large block. */
#pragma once

#include "arena/large_span.h"

/* Resizes where it is, or by moving pages. NULL means that the caller should copy instead. */
void *large_resize(struct span *span, size_t size);
