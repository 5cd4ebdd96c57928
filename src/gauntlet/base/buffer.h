// A growing run of bytes, always followed by a NUL. A zeroed buffer is empty.
#pragma once

#include "base/alloc.h"

struct buffer {
    char *data; // NULL until something is added
    size_t length, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char byte);
void buffer_repeat(struct buffer *buffer, const char *text, size_t times);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

// Makes room for `extra` more bytes and the NUL.
void buffer_reserve(struct buffer *buffer, size_t extra);
// Keeps the first `length` bytes.
void buffer_truncate(struct buffer *buffer, size_t length);

// The contents as a string; "" when empty.
const char *buffer_text(const struct buffer *buffer);
// Hands the contents to the caller, and leaves the buffer empty.
NEVER_NULL char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
