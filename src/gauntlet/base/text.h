// Strings from users and their programs, which may hold any bytes. Results are new strings.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool text_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static inline const char *or_empty(const char *text) {
    return text ? text : "";
}

static inline bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

// Decodes the character at `bytes` (length > 0) and returns its size. A stray byte, which starts no
// valid sequence, gives its own value. So names that differ only in such bytes stay distinct.
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);

static inline bool utf8_is_stray(size_t size, uint32_t character) {
    return size == 1 && character >= 0x80;
}

// Valid UTF-8, with each stray byte as the character of that number, and each NUL as a space.
NEVER_NULL char *utf8_repair(const char *bytes, size_t length);

// Valid UTF-8 that cannot drive a terminal: stray bytes, and characters that control or reorder
// text, are spelled out as in "\x1b". The second form keeps newlines, and turns tabs into spaces.
NEVER_NULL char *text_printable(const char *text);
NEVER_NULL char *text_printable_lines(const char *text);

// The columns that printable text takes on a terminal.
size_t text_width(const char *text);
// The bytes in the longest start of `text` that fits `width` columns.
size_t text_fitting(const char *text, size_t width);
// Cuts text to `width` columns by putting "..." for its middle: names tend to differ at the ends.
NEVER_NULL char *text_shorten(const char *text, size_t width);

// The candidate that `word` is most likely a misspelling of, or NULL if none is near.
const char *text_nearest(const char *word, const char *const *candidates, size_t count);

// Appends `word`, quoted if a POSIX shell would need it.
void text_append_shell_word(struct buffer *buffer, const char *word);
