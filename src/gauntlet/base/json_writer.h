// Writes JSON as it goes. A tree of Jansson's would take several times the memory of the samples,
// and refuses names that are not UTF-8.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>

#define JSON_ONE_LINE 3

// Start one as {.out = buffer}. The first two levels get a line for each member, unless it starts
// at the depth JSON_ONE_LINE.
struct json_writer {
    struct buffer *out;
    int depth;
    bool after_value;
};

// `key` is NULL inside an array, and at the top.
void write_open(struct json_writer *json, const char *key, char bracket);
void write_close(struct json_writer *json, char bracket);
void write_string(struct json_writer *json, const char *key, const char *text); // null for NULL
void write_number(struct json_writer *json, const char *key, double value); // null unless finite
void write_bool(struct json_writer *json, const char *key, bool value);
void write_raw(struct json_writer *json, const char *key, const char *valid_json);
