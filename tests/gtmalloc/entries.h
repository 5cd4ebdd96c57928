/* The allocator's entry points that some libcs' headers lack. */
#pragma once

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-redundant-declaration): other libcs do declare them
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);
void cfree(void *block);
void *pvalloc(size_t size);
// NOLINTEND(readability-redundant-declaration)

#ifdef __GLIBC__
void *__libc_malloc(size_t size);
void __libc_free(void *block);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_valloc(size_t size);
void *__libc_pvalloc(size_t size);
struct mallinfo __libc_mallinfo(void);
int __libc_mallopt(int parameter, int value);
#endif
