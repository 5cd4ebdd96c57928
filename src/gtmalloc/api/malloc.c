/* The allocation functions under gtmalloc's own names. */
#include "gtmalloc.h"

#include "alloc/resize.h"

#include <errno.h>

void *gt_malloc(size_t size) {
    return alloc(size);
}

void *gt_calloc(size_t count, size_t size) {
    return alloc_zeroed(count, size);
}

void *gt_aligned_alloc(size_t alignment, size_t size) {
    return is_power_of_two(alignment) ? alloc_aligned(size, alignment) : alloc_fail(EINVAL);
}

void *gt_realloc(void *block, size_t size) {
    return resize(block, size);
}

void gt_free(void *block) {
    free_any(block);
}

size_t gt_usable_size(const void *block) {
    return resize_usable_size(block);
}
