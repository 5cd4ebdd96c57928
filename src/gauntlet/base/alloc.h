// Allocation that cannot fail: when memory runs out, the tool says so and exits with status 2.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define NEVER_NULL __attribute__((returns_nonnull, warn_unused_result))

NEVER_NULL void *xmalloc(size_t size);
NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *block, size_t count, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xstrndup(const char *text, size_t length);

// Like sprintf, into a new string.
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

// Frees *slot and stores a copy of `text` there. Either may be NULL.
void string_set(char **slot, const char *text);
