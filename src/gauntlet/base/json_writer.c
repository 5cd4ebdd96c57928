#include "base/json_writer.h"

#include "base/text.h"
#include "base/units.h"

#include <assert.h>
#include <math.h>

enum { LINED_DEPTH = 2 };

static void put_json(struct buffer *out, const char *text) {
    if (!text) {
        buffer_puts(out, "null");
        return;
    }
    buffer_putc(out, '"');
    uint32_t character;
    for (size_t at = 0, size, length = strlen(text); at < length; at += size) {
        size = utf8_decode(text + at, length - at, &character);
        if (character == '"' || character == '\\') buffer_putc(out, '\\');
        // JSON often goes to a terminal, so every control character is escaped, not only C0.
        if (character == '\n')
            buffer_puts(out, "\\n");
        else if (utf8_is_stray(size, character))
            buffer_printf(out, "\\\\x%02x", character);
        else if (character < 0x20 || (character >= 0x7f && character < 0xa0))
            buffer_printf(out, "\\u%04x", character);
        else
            buffer_append(out, text + at, size);
    }
    buffer_putc(out, '"');
}

static void new_line(const struct json_writer *json) {
    buffer_putc(json->out, '\n');
    buffer_repeat(json->out, "  ", (size_t)json->depth);
}

static void begin(struct json_writer *json, const char *key) {
    if (json->after_value) buffer_puts(json->out, json->depth > LINED_DEPTH ? ", " : ",");
    if (json->depth > 0 && json->depth <= LINED_DEPTH) new_line(json);
    json->after_value = true;
    if (!key) return;
    put_json(json->out, key);
    buffer_puts(json->out, ": ");
}

void write_open(struct json_writer *json, const char *key, char bracket) {
    begin(json, key);
    buffer_putc(json->out, bracket);
    json->depth++;
    json->after_value = false;
}

void write_close(struct json_writer *json, char bracket) {
    assert(json->depth > 0);
    if (json->depth-- <= LINED_DEPTH && json->after_value) new_line(json);
    buffer_putc(json->out, bracket);
    json->after_value = true;
}

void write_string(struct json_writer *json, const char *key, const char *text) {
    begin(json, key);
    put_json(json->out, text);
}

void write_raw(struct json_writer *json, const char *key, const char *valid_json) {
    begin(json, key);
    buffer_puts(json->out, valid_json);
}

void write_number(struct json_writer *json, const char *key, double value) {
    write_raw(json, key, isfinite(value) ? format_exact(value).text : "null");
}

void write_bool(struct json_writer *json, const char *key, bool value) {
    write_raw(json, key, value ? "true" : "false");
}
