/* The standard allocation functions. Where the standards leave a choice, they do as glibc does. */
#include "libc/malloc.h"

#include "alloc/resize.h"
#include "base/os.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/* Starting a cache line, each fast path is fetched in one piece. */
#define HOT_ENTRY EXPORT __attribute__((aligned(CACHE_LINE)))

HOT_ENTRY void *malloc(size_t size) {
    return alloc(size);
}

HOT_ENTRY void free(void *block) {
    free_any(block);
}

HOT_ENTRY void *calloc(size_t count, size_t size) {
    return alloc_zeroed(count, size);
}

HOT_ENTRY void *realloc(void *block, size_t size) {
    return resize(block, size);
}

/* These go through the exported names, so they follow a program that has its own. */

EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return alloc_fail(ENOMEM);
    return realloc(block, size);
}

/* After a realloc in place, the size is no guide to the class. */
EXPORT void free_sized(void *block, size_t size) {
    (void)size;
    free(block);
}

EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size) {
    (void)alignment;
    (void)size;
    free(block);
}

EXPORT size_t malloc_usable_size(void *block) {
    return resize_usable_size(block);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    return is_power_of_two(alignment) ? alloc_aligned(size, alignment) : alloc_fail(EINVAL);
}

EXPORT void *memalign(size_t alignment, size_t size) {
    if (alignment <= MIN_ALIGNMENT) return alloc(size);
    if (alignment > SIZE_MAX / 2 + 1) return alloc_fail(EINVAL);
    return alloc_aligned(size, (size_t)2 << log2_floor(alignment - 1));
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *)) return EINVAL;
    void *block = alloc_aligned(size, alignment);
    if (!block) return ENOMEM;
    *result = block;
    return 0;
}

EXPORT void *valloc(size_t size) {
    return alloc_aligned(size, os_page_size());
}

#ifndef __GLIBC__
void *pvalloc(size_t size);
#endif

EXPORT void *pvalloc(size_t size) {
    size_t page = os_page_size();
    return alloc_aligned(size > PTRDIFF_MAX ? size : round_up(max_size(size, 1), page), page);
}

EXPORT void cfree(void *block) ALIAS_OF(free);

/* musl has private functions of these names, which it calls under locks that its fork takes after
 * ours. A static link must leave them to musl. */
#ifdef __GLIBC__
EXPORT void *__libc_malloc(size_t size) ALIAS_OF(malloc);
EXPORT void __libc_free(void *block) ALIAS_OF(free);
EXPORT void *__libc_calloc(size_t count, size_t size) ALIAS_OF(calloc);
EXPORT void *__libc_realloc(void *block, size_t size) ALIAS_OF(realloc);
EXPORT void *__libc_memalign(size_t alignment, size_t size) ALIAS_OF(memalign);
EXPORT void *__libc_valloc(size_t size) ALIAS_OF(valloc);
EXPORT void *__libc_pvalloc(size_t size) ALIAS_OF(pvalloc);
#endif

HIDDEN void *own_malloc(size_t size) ALIAS_OF(malloc);
HIDDEN void own_free(void *block) ALIAS_OF(free);
HIDDEN void *own_aligned_alloc(size_t alignment, size_t size) ALIAS_OF(aligned_alloc);
