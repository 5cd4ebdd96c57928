#include "render/text/json_writer.h"

#include "base/units.h"
#include "render/text/escape.h"

#include <math.h>

enum { LINED_DEPTH = 2 };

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
