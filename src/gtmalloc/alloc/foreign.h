/* Pointers that are in no arena: blocks of the emergency reserve, of the bypass, and of another
 * malloc. A library that was loaded before gtmalloc, or that names libc's symbol version, may have
 * the last kind. */
#pragma once

#include "base/lock.h"

/* Each stops the program if the pointer can be nobody's. */
void foreign_free(void *block);
size_t foreign_usable_size(const void *block);

/* Remembers the other malloc's functions, which libc's symbol table may later cease to name. */
void foreign_find_next_malloc(void);

/* While the reserve is open to a thread, its failed allocations are served from it. That lets a
 * failed `new` find the C++ runtime. */
void foreign_open_reserve(bool open);
void *foreign_alloc_from_reserve(size_t size, size_t alignment);

void foreign_at_fork(enum fork_step step);
