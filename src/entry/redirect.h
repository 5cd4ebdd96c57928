/* Leads look-ups that start in libc to the process's malloc.
 *
 * A plugin that is loaded with RTLD_DEEPBIND searches its own dependencies before the global scope,
 * and dlsym on a library's handle searches nothing else. Both would find glibc's free, and hand it
 * our blocks. So before the first dlopen, the entries of libc's own symbol table are pointed at our
 * definitions. Every other name resolves as it did. This is for glibc only.
 */
#pragma once

#include <features.h>

#pragma GCC visibility push(hidden)

/* For a list of list.h, ENTRY_NAME makes the `names` below: each ends in a NUL, and the last is
 * empty. Unlike an array of pointers, that costs the loader nothing. */
#define ENTRY_NAME(result, name, ...) #name "\0"

/* Points those names at this library's definitions. If the kernel will not make the table writable,
 * it stays as it is. */
void redirect_libc(const char *names);

/* What libc's table now gives for a name, or NULL. */
void *redirect_libc_symbol(const char *name);

#pragma GCC visibility pop
