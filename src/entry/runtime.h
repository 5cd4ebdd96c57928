/* The C++ runtime's own operator new, which can throw and catch as C cannot. `name` is its mangled
 * name, `caller` the program's return address, and `alignment` 0 for the plain forms. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* Tries malloc. On failure, the runtime's operator retries, runs the new_handler, and throws. */
void *runtime_new(size_t size, size_t alignment, bool nothrow, const char *name, void *caller);

/* A nothrow form that must call the program's own operator, and catch what that throws. */
void *runtime_new_catching(size_t size, size_t alignment, bool is_array, const char *name,
                           void *caller);

/* Called with true before a look-up and with false after it. An allocator may define it, to lend
 * the loader some memory when there is none left. */
void runtime_set_searching(bool is_searching);

#pragma GCC visibility pop
