#include "base/text.h"

#include <assert.h>
#include <ctype.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

// The process stays in the C locale, so that patterns match bytes and numbers have points. This
// switches the thread to UTF-8, and returns the locale to go back to.
static locale_t use_utf8(void) {
    static locale_t utf8;
    if (!utf8) utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    return uselocale(utf8);
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *character) {
    assert(length > 0);
    *character = (unsigned char)*bytes;
    if (*character < 0x80) return 1;
    locale_t before = use_utf8();
    wchar_t wide = 0;
    size_t size = mbrtowc(&wide, bytes, length, &(mbstate_t){0});
    uselocale(before);
    if (size > length || wide > 0x10ffff) return 1; // glibc's UTF-8 goes beyond Unicode
    *character = (uint32_t)wide;
    return size;
}

char *utf8_repair(const char *bytes, size_t length) {
    struct buffer out = {0};
    uint32_t character;
    size_t copied = 0;
    for (size_t at = 0, size; at < length; at += size) {
        size = utf8_decode(bytes + at, length - at, &character);
        if (character && !utf8_is_stray(size, character)) continue;
        buffer_append(&out, bytes + copied, at - copied);
        copied = at + 1;
        if (character) buffer_putc(&out, (char)(0xc0 | character >> 6));
        buffer_putc(&out, (char)(character ? 0x80 | (character & 0x3f) : ' '));
    }
    buffer_append(&out, bytes + copied, length - copied);
    return buffer_take(&out);
}

static bool is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

// Line and paragraph separators, and the marks that override the direction of text.
static bool rearranges_text(uint32_t character) {
    return (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

static char *printable(const char *text, bool keep_lines) {
    struct buffer out = {0};
    uint32_t character;
    for (size_t at = 0, size, length = strlen(text); at < length; at += size) {
        size = utf8_decode(text + at, length - at, &character);
        if (keep_lines && character == '\r' && text[at + 1] == '\n') continue;
        if (keep_lines && (character == '\n' || character == '\t'))
            buffer_puts(&out, character == '\n' ? "\n" : "    ");
        else if (is_control(character) || utf8_is_stray(size, character))
            buffer_printf(&out, "\\x%02x", character);
        else if (rearranges_text(character))
            buffer_printf(&out, "\\u%04x", character);
        else
            buffer_append(&out, text + at, size);
    }
    return buffer_take(&out);
}

char *text_printable(const char *text) {
    return printable(text, false);
}

char *text_printable_lines(const char *text) {
    return printable(text, true);
}

static size_t character_width(uint32_t character) {
    if (character < 0x300) return 1;
    locale_t before = use_utf8();
    int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(const char *text) {
    size_t width = 0;
    uint32_t character;
    for (size_t at = 0, length = strlen(text); at < length;) {
        at += utf8_decode(text + at, length - at, &character);
        width += character_width(character);
    }
    return width;
}

size_t text_fitting(const char *text, size_t width) {
    size_t at = 0;
    while (text[at]) {
        uint32_t character;
        size_t size = utf8_decode(text + at, strnlen(text + at, 4), &character);
        size_t columns = character_width(character);
        if (columns > width) break;
        width -= columns;
        at += size;
    }
    return at;
}

char *text_shorten(const char *text, size_t width) {
    size_t whole = text_width(text);
    if (whole <= width) return xstrdup(text);
    if (width < 5) return xstrndup(text, text_fitting(text, width));
    size_t head = (width - 3) / 2, tail = width - 3 - head;
    const char *end = text + text_fitting(text, whole - tail);
    // The cut fell inside a wide character.
    if (text_width(end) > tail) end += text_fitting(end, 2);
    return xformat("%.*s...%s", (int)text_fitting(text, head), text, end);
}

enum { LONGEST_WORD = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Insertions, deletions, changes and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            size_t best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *text_nearest(const char *word, const char *const *candidates, size_t count) {
    size_t length = strlen(word), best = length / 3 + 1 + (length > 1 && length < 3);
    if (length > LONGEST_WORD) return NULL;
    const char *nearest = NULL, *longer = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t other = strlen(candidates[i]);
        if (!longer && length >= 3 && text_starts_with(candidates[i], word)) longer = candidates[i];
        if (other > LONGEST_WORD) continue;
        size_t distance = edit_distance(word, length, candidates[i], other);
        if (distance < best) best = distance, nearest = candidates[i];
    }
    return nearest ? nearest : longer;
}

void text_append_shell_word(struct buffer *buffer, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at));
    if (plain) {
        buffer_puts(buffer, word);
        return;
    }
    buffer_putc(buffer, '\'');
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            buffer_puts(buffer, "'\\''");
        else
            buffer_putc(buffer, *at);
    }
    buffer_putc(buffer, '\'');
}
