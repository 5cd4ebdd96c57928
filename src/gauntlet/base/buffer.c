#include "base/buffer.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void buffer_reserve(struct buffer *buffer, size_t extra) {
    size_t needed = buffer->length + extra + 1;
    if (buffer->data && needed <= buffer->capacity) return;
    size_t doubled = buffer->capacity ? buffer->capacity * 2 : 64;
    buffer->capacity = needed > doubled ? needed : doubled;
    buffer->data = xreallocarray(buffer->data, buffer->capacity, 1);
    buffer->data[buffer->length] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t length) {
    buffer_reserve(buffer, length);
    if (length) memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_puts(struct buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_putc(struct buffer *buffer, char byte) {
    buffer_append(buffer, &byte, 1);
}

void buffer_repeat(struct buffer *buffer, const char *text, size_t times) {
    while (times--) buffer_puts(buffer, text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = xvformat(format, arguments);
    va_end(arguments);
    buffer_puts(buffer, text);
    free(text);
}

void buffer_truncate(struct buffer *buffer, size_t length) {
    assert(length <= buffer->length);
    if (length >= buffer->length) return;
    buffer->length = length;
    buffer->data[length] = '\0';
}

const char *buffer_text(const struct buffer *buffer) {
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer) {
    char *text = buffer->data ? buffer->data : xstrdup("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_free(struct buffer *buffer) {
    free(buffer->data);
    *buffer = (struct buffer){0};
}
