/* A plugin loaded with RTLD_DEEPBIND binds to libc's malloc, and may hand its blocks to the
 * program. Those are passed on, unchecked. */
#pragma once

#include "base/common.h"

/* Whether a pointer that has no record may be such a block. Never, while libc's heap is empty. */
bool libc_heap_may_own(const void *pointer);

void libc_heap_free(void *block);
size_t libc_heap_usable_size(void *block);
