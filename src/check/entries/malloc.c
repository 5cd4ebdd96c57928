/* The standard allocation functions, and gtmalloc's names for them. */
#include "libc/malloc.h"
#include "base/os.h"
#include "check/entries/entries.h"
#include "gtmalloc.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#define ALLOCATE(...) checked_alloc(&(struct request){__VA_ARGS__}, &UNWIND_CALLER)
#define RELEASE(block, ...)                                                                        \
    checked_free(block, &(struct release){.call = __func__, __VA_ARGS__}, &UNWIND_CALLER)

EXPORT void *malloc(size_t size) {
    return ALLOCATE(.size = size);
}

EXPORT void *calloc(size_t count, size_t size) {
    return ALLOCATE(.size = product_or_most(count, size), .zeroed = true);
}

EXPORT void *realloc(void *block, size_t size) {
    return checked_resize(block, size, __func__, &UNWIND_CALLER);
}

EXPORT void free(void *block) {
    RELEASE(block, .has_size = false);
}

EXPORT void *reallocarray(void *block, size_t count, size_t size) {
    size = product_or_most(count, size);
    if (!is_our_function((void *)realloc)) return realloc(block, size);
    return checked_resize(block, size, __func__, &UNWIND_CALLER);
}

EXPORT void free_sized(void *block, size_t size) {
    if (is_our_function((void *)free))
        RELEASE(block, .has_size = true, .size = size);
    else
        free(block);
}

EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size) {
    if (is_our_function((void *)free))
        RELEASE(block, .has_size = true, .size = size, .alignment = alignment);
    else
        free(block);
}

EXPORT size_t malloc_usable_size(void *block) {
    return checked_size(block, __func__, &UNWIND_CALLER);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size) {
    if (!is_power_of_two(alignment)) return fail_with(EINVAL);
    return ALLOCATE(.size = size, .alignment = alignment);
}

EXPORT void *memalign(size_t alignment, size_t size) {
    size_t power = 1;
    while (power && power < alignment) power *= 2;
    return power ? ALLOCATE(.size = size, .alignment = power) : fail_with(EINVAL);
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || !is_power_of_two(alignment)) return EINVAL;
    void *block = ALLOCATE(.size = size, .alignment = alignment);
    if (block) *result = block;
    return block ? 0 : ENOMEM;
}

EXPORT void *valloc(size_t size) {
    return ALLOCATE(.size = size, .alignment = os_page_size());
}

EXPORT void *pvalloc(size_t size) {
    if (size <= PTRDIFF_MAX) size = round_up(max_size(size, 1), os_page_size());
    return ALLOCATE(.size = size, .alignment = os_page_size());
}

#define ALSO_NAMED(name, other) EXPORT __typeof__(name) other ALIAS_OF(name)

ALSO_NAMED(free, cfree);
ALSO_NAMED(malloc, __libc_malloc);
ALSO_NAMED(free, __libc_free);
ALSO_NAMED(calloc, __libc_calloc);
ALSO_NAMED(realloc, __libc_realloc);
ALSO_NAMED(memalign, __libc_memalign);
ALSO_NAMED(valloc, __libc_valloc);
ALSO_NAMED(pvalloc, __libc_pvalloc);

ALSO_NAMED(malloc, gt_malloc);
ALSO_NAMED(calloc, gt_calloc);
ALSO_NAMED(aligned_alloc, gt_aligned_alloc);
ALSO_NAMED(realloc, gt_realloc);
ALSO_NAMED(free, gt_free);

size_t gt_usable_size(const void *block) {
    return checked_size(block, __func__, &UNWIND_CALLER);
}
