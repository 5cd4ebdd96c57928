/* The entry points of an allocator, listed once. define.h makes an allocator's definitions from the
 * list, and forward.h those of an instrument that stands in front of one.
 *
 * A row is X(result, name, (parameters), (arguments), fields...). `result` is BLOCK, TEXT, STATUS
 * (as posix_memalign's) or NOTHING, and the fields describe the call as a struct entry_call. Where
 * the standards leave a choice, the rows do as glibc does.
 */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENTRY_EXPORT __attribute__((visibility("default")))
#define ENTRY_HIDDEN __attribute__((visibility("hidden")))
/* Inlined into an entry point, such a function sees the call's constant fields, and its return
 * address is the program's. */
#define ENTRY_INLINE static inline __attribute__((always_inline))

enum entry_action { ENTRY_ALLOCATE, ENTRY_RESIZE, ENTRY_RELEASE };
enum entry_family { ENTRY_MALLOC, ENTRY_NEW, ENTRY_NEW_ARRAY };

struct entry_call {
    const char *name;
    enum entry_action action;
    enum entry_family family;
    int error;        /* Not 0 if the arguments alone make the call fail. */
    void *block;      /* To resize or release. It may be NULL. */
    size_t size;      /* For a release, only if has_size. */
    size_t alignment; /* 0 unless has_alignment. */
    const char *text; /* To copy into the new block, if has_text. */
    bool has_size, has_alignment, has_text, zeroed, nothrow;
    bool is_derived; /* By default it calls malloc, realloc or free: see entry_by_default. */
};

static inline int entry_product_error(size_t count, size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? ENOMEM : 0;
}

static inline int entry_alignment_error(size_t alignment, size_t least) {
    return alignment < least || alignment & (alignment - 1) ? EINVAL : 0;
}

/* 0 where the next power of two is too large. */
static inline size_t entry_power_of_two(size_t least) {
    return least <= 1 ? 1 : (size_t)2 << (63 - __builtin_clzl(least - 1));
}

/* A size that no allocation gets stays as it is, and does not wrap round. */
static inline size_t entry_round_up(size_t size, size_t power_of_two) {
    return size > PTRDIFF_MAX ? size : ((size ? size - 1 : 0) | (power_of_two - 1)) + 1;
}

#define ENTRY_ALIGNED(to) .has_alignment = true, .alignment = (to)
#define ENTRY_PRODUCT .size = count * size, .error = entry_product_error(count, size)
#define ENTRY_RESIZES .action = ENTRY_RESIZE, .block = block
#define ENTRY_RELEASES .action = ENTRY_RELEASE, .block = block
#define ENTRY_SIZED .has_size = true, .size = size
#define ENTRY_COPIES(length)                                                                       \
    .is_derived = true, .has_text = true, .text = text, .size = (length) + 1

// clang-format off

/* Every allocator must define these, and glibc's call no other. */
#define ENTRY_BASIC_FUNCTIONS(X)                                                                   \
    X(BLOCK, malloc, (size_t size), (size), .size = size)                                          \
    X(NOTHING, free, (void *block), (block), ENTRY_RELEASES)                                       \
    X(BLOCK, calloc, (size_t count, size_t size), (count, size), ENTRY_PRODUCT, .zeroed = true)    \
    X(BLOCK, realloc, (void *block, size_t size), (block, size), ENTRY_RESIZES, .size = size)      \
    X(BLOCK, aligned_alloc, (size_t alignment, size_t size), (alignment, size), .size = size,      \
      ENTRY_ALIGNED(alignment), .error = entry_alignment_error(alignment, 1))                      \
    X(BLOCK, memalign, (size_t alignment, size_t size), (alignment, size), .size = size,           \
      ENTRY_ALIGNED(entry_power_of_two(alignment)),                                                \
      .error = entry_power_of_two(alignment) ? 0 : EINVAL)                                         \
    X(STATUS, posix_memalign, (void **result, size_t alignment, size_t size),                      \
      (result, alignment, size), .size = size, ENTRY_ALIGNED(alignment),                           \
      .error = entry_alignment_error(alignment, sizeof(void *)))                                   \
    X(BLOCK, valloc, (size_t size), (size), .size = size, ENTRY_ALIGNED(getpagesize()))            \
    X(BLOCK, pvalloc, (size_t size), (size), .size = entry_round_up(size, getpagesize()),          \
      ENTRY_ALIGNED(getpagesize()))

#define ENTRY_DERIVED_FUNCTIONS(X)                                                                 \
    X(BLOCK, reallocarray, (void *block, size_t count, size_t size), (block, count, size),         \
      ENTRY_RESIZES, ENTRY_PRODUCT, .is_derived = true)                                            \
    X(NOTHING, free_sized, (void *block, size_t size), (block, size), ENTRY_RELEASES,              \
      ENTRY_SIZED, .is_derived = true)                                                             \
    X(NOTHING, free_aligned_sized, (void *block, size_t alignment, size_t size),                   \
      (block, alignment, size), ENTRY_RELEASES, ENTRY_SIZED, ENTRY_ALIGNED(alignment),             \
      .is_derived = true)

/* libc's own call malloc, so an allocator need not define these. Some do. */
#define ENTRY_STRING_FUNCTIONS(X)                                                                  \
    X(TEXT, strdup, (const char *text), (text), ENTRY_COPIES(strlen(text)))                       \
    X(TEXT, strndup, (const char *text, size_t most), (text, most),                               \
      ENTRY_COPIES(strnlen(text, most)))

/* C++'s twenty replaceable operators, under their mangled names. `new` and `delete` start the names
 * of one family, and `...` holds its fields. A program may replace the basic forms alone. */
#define ENTRY_BASIC_FORMS(X, new, delete, ...)                                                     \
    X(BLOCK, new##m, (size_t size), (size), .size = size, __VA_ARGS__)                             \
    X(BLOCK, new##mSt11align_val_t, (size_t size, size_t alignment), (size, alignment),            \
      .size = size, ENTRY_ALIGNED(alignment), __VA_ARGS__)                                         \
    X(NOTHING, delete##Pv, (void *block), (block), ENTRY_RELEASES, __VA_ARGS__)                    \
    X(NOTHING, delete##PvSt11align_val_t, (void *block, size_t alignment), (block, alignment),     \
      ENTRY_RELEASES, ENTRY_ALIGNED(alignment), __VA_ARGS__)

#define ENTRY_OTHER_FORMS(X, new, delete, ...)                                                     \
    X(BLOCK, new##mRKSt9nothrow_t, (size_t size, ENTRY_TAG), (size, tag), .size = size,            \
      .nothrow = true, __VA_ARGS__)                                                                \
    X(BLOCK, new##mSt11align_val_tRKSt9nothrow_t, (size_t size, size_t alignment, ENTRY_TAG),      \
      (size, alignment, tag), .size = size, ENTRY_ALIGNED(alignment), .nothrow = true,             \
      __VA_ARGS__)                                                                                 \
    X(NOTHING, delete##Pvm, (void *block, size_t size), (block, size), ENTRY_RELEASES,             \
      ENTRY_SIZED, __VA_ARGS__)                                                                    \
    X(NOTHING, delete##PvmSt11align_val_t, (void *block, size_t size, size_t alignment),           \
      (block, size, alignment), ENTRY_RELEASES, ENTRY_SIZED, ENTRY_ALIGNED(alignment),             \
      __VA_ARGS__)                                                                                 \
    X(NOTHING, delete##PvRKSt9nothrow_t, (void *block, ENTRY_TAG), (block, tag), ENTRY_RELEASES,   \
      .nothrow = true, __VA_ARGS__)                                                                \
    X(NOTHING, delete##PvSt11align_val_tRKSt9nothrow_t,                                            \
      (void *block, size_t alignment, ENTRY_TAG), (block, alignment, tag), ENTRY_RELEASES,         \
      ENTRY_ALIGNED(alignment), .nothrow = true, __VA_ARGS__)

#define ENTRY_TAG __attribute__((unused)) const void *tag
#define ENTRY_BOTH_FAMILIES(FORMS, X)                                                              \
    FORMS(X, _Znw, _Zdl, .family = ENTRY_NEW, .is_derived = true)                                  \
    FORMS(X, _Zna, _Zda, .family = ENTRY_NEW_ARRAY, .is_derived = true)
#define ENTRY_BASIC_OPERATORS(X) ENTRY_BOTH_FAMILIES(ENTRY_BASIC_FORMS, X)
#define ENTRY_OPERATORS(X) ENTRY_BASIC_OPERATORS(X) ENTRY_BOTH_FAMILIES(ENTRY_OTHER_FORMS, X)

#define ENTRY_ALL_DERIVED(X) ENTRY_DERIVED_FUNCTIONS(X) ENTRY_STRING_FUNCTIONS(X) ENTRY_OPERATORS(X)
#define ENTRY_ALL(X) ENTRY_BASIC_FUNCTIONS(X) ENTRY_ALL_DERIVED(X)

/* X(alias, name). musl has private functions of glibc's names, which it calls under locks that its
 * fork takes after an allocator's. A static link must leave them to musl. */
#ifdef __GLIBC__
#define ENTRY_ALIASES(X)                                                                           \
    X(cfree, free) X(__libc_malloc, malloc) X(__libc_free, free) X(__libc_calloc, calloc)          \
    X(__libc_realloc, realloc) X(__libc_memalign, memalign) X(__libc_valloc, valloc)               \
    X(__libc_pvalloc, pvalloc)
#else
#define ENTRY_ALIASES(X) X(cfree, free)
#endif

/* X(name). These hand out no block and take none back, so each allocator writes its own. */
#define ENTRY_QUERIES(X)                                                                           \
    X(malloc_usable_size) X(malloc_trim) X(mallopt) X(mallinfo) X(mallinfo2) X(malloc_stats)       \
    X(malloc_info) X(__libc_mallinfo) X(__libc_mallopt)

// clang-format on

#define ENTRY_TYPE_BLOCK void *
#define ENTRY_TYPE_STATUS int
#define ENTRY_TYPE_NOTHING void
#define ENTRY_TYPE_TEXT char *

#define ENTRY_CALL(function, ...) ((struct entry_call){.name = #function, __VA_ARGS__})

#define ENTRY_DECLARE(result, name, parameters, ...)                                               \
    ENTRY_EXPORT ENTRY_TYPE_##result name parameters;
ENTRY_ALL(ENTRY_DECLARE) // NOLINT(readability-redundant-declaration): libc declares only some

#if __has_attribute(copy)
#define ENTRY_ALIAS_OF(name) __attribute__((alias(#name), copy(name)))
#else
#define ENTRY_ALIAS_OF(name) __attribute__((alias(#name)))
#endif

/* Each definition also gets the hidden name own_NAME. */
#define ENTRY_DEFINE_OWN_NAME(name) ENTRY_HIDDEN __typeof__(name) own_##name ENTRY_ALIAS_OF(name);
#define ENTRY_DECLARE_OWN_NAME(result, name, parameters, ...)                                      \
    ENTRY_HIDDEN ENTRY_TYPE_##result own_##name parameters;
ENTRY_ALL(ENTRY_DECLARE_OWN_NAME)

/* The volatile keeps a compiler from answering for the loader. */
static inline bool entry_same_function(void *exported, void *own) {
    void *volatile resolved = exported;
    return resolved == own;
}

/* Whether the process uses this library's definition of a name, and not the program's own. */
#define ENTRY_IS_OURS(name) entry_same_function((void *)(name), (void *)own_##name)
