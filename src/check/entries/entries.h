/* What the files of entry points share. */
#pragma once

#include "check/detect/blocks.h"

/* The linker's bounds of this library's code. */
extern HIDDEN const char gtmalloc_text_start[], gtmalloc_text_end[];

/* Whether an exported name has resolved to us, and not to the program's own definition. */
static inline bool is_our_function(void *function) {
    void *volatile resolved = function; /* Or a compiler would answer for the loader. */
    return (uintptr_t)resolved >= (uintptr_t)gtmalloc_text_start &&
           (uintptr_t)resolved < (uintptr_t)gtmalloc_text_end;
}

/* SIZE_MAX, which no allocation gets, where the product overflows. */
static inline size_t product_or_most(size_t count, size_t size) {
    return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}
