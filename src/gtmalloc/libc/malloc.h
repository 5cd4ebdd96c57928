/* What the files of libc entry points share. */
#pragma once

#include "base/common.h"

#if __has_attribute(copy)
#define ALIAS_OF(name) __attribute__((alias(#name), copy(name)))
#else
#define ALIAS_OF(name) __attribute__((alias(#name)))
#endif

/* C23's, which older headers lack. */
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

/* This library's definitions, whichever the exported names resolve to. */
HIDDEN void *own_malloc(size_t size);
HIDDEN void own_free(void *block);
HIDDEN void *own_aligned_alloc(size_t alignment, size_t size);
