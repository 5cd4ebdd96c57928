/* The standard allocation functions. */
#include "alloc/resize.h"
#include "entry/define.h"

#include <malloc.h>

ENTRY_INLINE void *entry_serve(struct entry_call call) {
    /* A sized free is a plain one: after a realloc in place, the size is no guide to the class. */
    if (call.is_derived) return entry_by_default(call);
    if (call.action == ENTRY_RESIZE) return resize(call.block, call.size);
    if (call.action == ENTRY_RELEASE) {
        free_any(call.block);
        return NULL;
    }
    if (call.has_alignment) return alloc_aligned(call.size, call.alignment);
    return call.zeroed ? alloc_zeroed(1, call.size) : alloc(call.size);
}

/* Starting a cache line, each fast path is fetched in one piece. */
// NOLINTBEGIN(readability-redundant-declaration): it adds the attribute
__attribute__((aligned(CACHE_LINE))) void *malloc(size_t), free(void *), *calloc(size_t, size_t),
    *realloc(void *, size_t);
// NOLINTEND(readability-redundant-declaration)

ENTRY_BASIC_FUNCTIONS(ENTRY_DEFINE)
ENTRY_DERIVED_FUNCTIONS(ENTRY_DEFINE)
ENTRY_ALIASES(ENTRY_DEFINE_ALIAS)

EXPORT size_t malloc_usable_size(void *block) {
    return resize_usable_size(block);
}
