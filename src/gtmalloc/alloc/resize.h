/* realloc, and the size of a block. */
#pragma once

#include "alloc/alloc.h"

size_t resize_usable_size(const void *block);

/* `block` is not NULL, and `size` is not 0. */
void *resize_slow(void *block, size_t kind, size_t size);

/* A small block stays where it is unless that would waste over an eighth of it. */
static inline bool resize_suits(size_t usable, size_t size) {
    return usable - size < usable / 8 + 2 * CLASS_STEP && size <= usable;
}

ALWAYS_INLINE void *resize(void *block, size_t size) {
    if (!block) return alloc(size);
    if (unlikely(!size)) {
        free_any(block);
        return NULL;
    }
    size_t kind = map_kind(block);
    if (kind_is_class(kind) && resize_suits(class_size(kind), size)) return block;
    return resize_slow(block, kind, size);
}
