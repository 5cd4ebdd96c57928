#include "render/text/escape.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

static const char *entity_for(char byte) {
    switch (byte) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    case '\'':
        return "&#39;";
    default:
        return NULL;
    }
}

// Frees `printable`.
static void put_entities(struct buffer *out, char *printable) {
    for (const char *at = printable; *at; at++) {
        // XML, and so an SVG file, cannot hold U+FFFE or U+FFFF in any form.
        if (text_starts_with(at, "\xef\xbf\xbe") || text_starts_with(at, "\xef\xbf\xbf")) {
            buffer_puts(out, "\ufffd");
            at += 2;
        } else if (entity_for(*at)) {
            buffer_puts(out, entity_for(*at));
        } else {
            buffer_putc(out, *at);
        }
    }
    free(printable);
}

void put_html(struct buffer *out, const char *text) {
    put_entities(out, text_printable(text));
}

void put_html_lines(struct buffer *out, const char *text) {
    put_entities(out, text_printable_lines(text));
}

// Whether the character would start a list or a heading's rule, or turn an address into a link.
static bool is_markup_here(const char *start, const char *at) {
    bool ends_word = at[1] == ' ' || at[1] == '\0';
    if (at == start) return strchr("-+=", *at) && !isdigit((unsigned char)at[1]);
    if (strchr(".)", *at) && ends_word) return start + strspn(start, "0123456789") == at;
    if (*at == '.') return at - start >= 3 && text_starts_with(at - 3, "www");
    return text_starts_with(at, "://");
}

void put_markdown(struct buffer *out, const char *text) {
    char *printable = text_printable(text);
    const char *start = printable + strspn(printable, " ");
    for (const char *at = start; *at; at++) {
        if (strchr("&<>", *at)) {
            buffer_puts(out, entity_for(*at));
            continue;
        }
        if (strchr("\\`*_[]|~#$", *at) || is_markup_here(start, at)) buffer_putc(out, '\\');
        buffer_putc(out, *at);
    }
    free(printable);
}

void put_csv(struct buffer *out, const char *text) {
    char *printable = text_printable(text);
    char first = printable[strspn(printable, " ")];
    bool quoted = strpbrk(printable, "\",;") != NULL;
    if (quoted) buffer_putc(out, '"');
    if (first && strchr("=+-@", first)) buffer_putc(out, '\'');
    for (const char *at = printable; *at; at++) {
        if (*at == '"') buffer_putc(out, '"');
        buffer_putc(out, *at);
    }
    if (quoted) buffer_putc(out, '"');
    free(printable);
}

void put_printable(struct buffer *out, const char *text) {
    char *printable = text_printable(text);
    buffer_puts(out, printable);
    free(printable);
}
