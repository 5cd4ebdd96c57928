/* The core's unchecked functions. CMakeLists.txt gives them these names. */
#pragma once

#include "gtmalloc.h"

#define PLAIN(name) __typeof__(gt_##name) plain_##name

PLAIN(malloc);
PLAIN(calloc);
PLAIN(aligned_alloc);
PLAIN(free);

PLAIN(heap_new_in);
PLAIN(heap_calloc);
PLAIN(heap_alloc);
PLAIN(heap_aligned_alloc);
PLAIN(heap_realloc);
PLAIN(heap_free);
PLAIN(heap_set_limit);
PLAIN(heap_used);
PLAIN(heap_walk);
