/* Blocks of glibc's own malloc, which a program gets by asking for its symbol version. They are
 * passed on, unchecked. */
#pragma once

#include "base/common.h"

/* Looks up glibc's functions. Call it before libc's symbols are redirected. */
void libc_heap_find(void);

/* Whether a pointer that has no record may be such a block. Never, while libc's heap is empty. */
bool libc_heap_may_own(const void *pointer);

void libc_heap_free(void *block);
size_t libc_heap_usable_size(void *block);
