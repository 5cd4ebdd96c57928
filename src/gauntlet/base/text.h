// Strings from users and their programs, which may hold any bytes. Results are new strings.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT_CHARACTER 0xfffd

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

// Decodes the character at `bytes` (length > 0) and returns its size. A byte that starts no valid
// sequence has size 1 and gives REPLACEMENT_CHARACTER.
size_t utf8_decode(const char *bytes, size_t length, uint32_t *character);
void utf8_append(struct buffer *buffer, uint32_t character);
bool utf8_valid(const char *bytes, size_t length);
// Valid UTF-8, with each stray byte and each NUL replaced by U+FFFD.
NEVER_NULL char *utf8_repair(const char *bytes, size_t length);

// Valid UTF-8 that cannot drive a terminal: control characters, and those that reorder text, are
// spelled out as in "\x1b". The second form keeps newlines, and turns tabs into spaces.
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
