/* Gives the standard names to a mimalloc that exports only its mi_ ones, as conda-forge's does.
 * Built with -O2 -fno-plt, each is one indirect jump. */
#include <stddef.h>

#define FORWARD(type, symbol, target, parameters, arguments)                                       \
    type target parameters;                                                                        \
    type as_##symbol parameters __asm__(#symbol);                                                  \
    type as_##symbol parameters {                                                                  \
        return target arguments;                                                                   \
    }

FORWARD(void *, malloc, mi_malloc, (size_t size), (size))
FORWARD(void, free, mi_free, (void *block), (block))
FORWARD(void *, calloc, mi_calloc, (size_t count, size_t size), (count, size))
FORWARD(void *, realloc, mi_realloc, (void *block, size_t size), (block, size))
FORWARD(void *, aligned_alloc, mi_aligned_alloc, (size_t align, size_t size), (align, size))
FORWARD(void *, memalign, mi_memalign, (size_t align, size_t size), (align, size))
FORWARD(int, posix_memalign, mi_posix_memalign, (void **result, size_t align, size_t size),
        (result, align, size))
FORWARD(void *, valloc, mi_valloc, (size_t size), (size))
FORWARD(void *, pvalloc, mi_pvalloc, (size_t size), (size))
FORWARD(size_t, malloc_usable_size, mi_usable_size, (void *block), (block))

/* The common operators, so that C++ programs need not go through libstdc++'s. */
// NOLINTBEGIN(readability-redundant-declaration): several names have one target
FORWARD(void *, _Znwm, mi_new, (size_t size), (size))
FORWARD(void *, _Znam, mi_new, (size_t size), (size))
FORWARD(void, _ZdlPv, mi_free, (void *block), (block))
FORWARD(void, _ZdaPv, mi_free, (void *block), (block))
FORWARD(void, _ZdlPvm, mi_free, (void *block), (block))
FORWARD(void, _ZdaPvm, mi_free, (void *block), (block))
// NOLINTEND(readability-redundant-declaration)
