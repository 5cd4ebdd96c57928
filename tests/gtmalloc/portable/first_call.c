/* Makes the process's first call to the allocator from .preinit_array, before any constructor.
 *
 *   first_call ENTRY    or with no argument, lists the entries
 */
#include "check.h"
#include "entries.h"
#include "gtmalloc.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void *block;

#define ENTRIES(ENTRY)                                                                             \
    ENTRY(malloc, (block = malloc(10)))                                                            \
    ENTRY(malloc_medium, (block = malloc(10 * KIB)))                                               \
    ENTRY(malloc_large, (block = malloc(MIB)))                                                     \
    ENTRY(malloc_huge, (block = malloc(200 * MIB)))                                                \
    ENTRY(malloc_hopeless, !(block = malloc(PTRDIFF_MAX / 100000)))                                \
    ENTRY(free, (free(block), true))                                                               \
    ENTRY(cfree, (cfree(block), true))                                                             \
    ENTRY(free_sized, (free_sized(block, 0), true))                                                \
    ENTRY(free_aligned_sized, (free_aligned_sized(block, 16, 0), true))                            \
    ENTRY(calloc, (block = calloc(10, 10)))                                                        \
    ENTRY(realloc, (block = realloc(NULL, 10)))                                                    \
    ENTRY(reallocarray, (block = reallocarray(NULL, 10, 10)))                                      \
    ENTRY(aligned_alloc, (block = aligned_alloc(64, 10)))                                          \
    ENTRY(memalign, (block = memalign(8 * MIB, 10)))                                               \
    ENTRY(posix_memalign, posix_memalign(&block, 4096, 10) == 0)                                   \
    ENTRY(valloc, (block = valloc(10)))                                                            \
    ENTRY(pvalloc, (block = pvalloc(10)))                                                          \
    ENTRY(malloc_usable_size, malloc_usable_size(block) == 0)                                      \
    ENTRY(malloc_trim, malloc_trim(0) >= 0)                                                        \
    ENTRY(mallopt, mallopt(M_ARENA_MAX, 1) == 1)                                                   \
    ENTRY(mallinfo, mallinfo().usmblks == 0)                                                       \
    ENTRY(mallinfo2, mallinfo2().usmblks == 0)                                                     \
    ENTRY(malloc_stats, (malloc_stats(), true))                                                    \
    ENTRY(malloc_info, malloc_info(0, stdout) == 0)                                                \
    ENTRY(__libc_malloc, (block = __libc_malloc(10)))                                              \
    ENTRY(__libc_free, (__libc_free(block), true))                                                 \
    ENTRY(__libc_calloc, (block = __libc_calloc(10, 10)))                                          \
    ENTRY(__libc_realloc, (block = __libc_realloc(NULL, 10)))                                      \
    ENTRY(__libc_memalign, (block = __libc_memalign(64, 10)))                                      \
    ENTRY(__libc_valloc, (block = __libc_valloc(10)))                                              \
    ENTRY(__libc_pvalloc, (block = __libc_pvalloc(10)))                                            \
    ENTRY(__libc_mallinfo, __libc_mallinfo().usmblks == 0)                                         \
    ENTRY(__libc_mallopt, __libc_mallopt(M_ARENA_MAX, 1) == 1)                                     \
    ENTRY(gt_heap_alloc, (block = gt_heap_alloc(gt_heap_new(), 10)))

static bool succeeded;

#define CALL_IF_NAMED(name, call) succeeded |= strcmp(argv[1], #name) == 0 && (call);
#define PRINT(name, call) puts(#name);

static void call_first(int argc, char **argv) {
    if (argc < 2) return;
    ENTRIES(CALL_IF_NAMED) // NOLINT(clang-analyzer-unix.Malloc): only one entry has the name
}

__attribute__((section(".preinit_array"), used)) static void (*const first)(int,
                                                                            char **) = call_first;

int main(int argc, char **argv) {
    (void)argv;
    if (argc < 2) {
        ENTRIES(PRINT)
        return 0;
    }
    CHECK(succeeded);
    free(block);
    CHECK_HEAP();
    return 0;
}
