// JSON, indexed where it lies. Jansson's own parser would not do for result files: its values have
// no line to name in a message, it refuses the NaN that Google Benchmark writes, and a hash table
// for each object is too dear at a million samples. Jansson decodes the escapes.
//
// Also accepted: Infinity, a trailing comma, // comments, and a mail's quoting between values.
#pragma once

#include "read/scan/reader.h"

enum json_kind { IS_NULL, IS_FALSE, IS_TRUE, IS_NUMBER, IS_STRING, IS_ARRAY, IS_OBJECT };

// Values lie in one array, each followed by those inside it. In an object, a string that holds the
// key comes before each value.
struct json {
    union {
        double number;    // finite: NaN and Infinity are null
        const char *text; // within the reader's text
        size_t inside;    // the values within an array or object, at any depth
    };
    uint32_t line;
    enum json_kind kind;
};
typedef VECTOR(struct json) json_values;

// Parses the value at `start`, on the reader's current line, and moves the reader past it. Strings
// are decoded in place.
bool json_parse(struct reader *reader, char *start, json_values *values);

static inline bool json_is(const struct json *value, enum json_kind kind) {
    return value && value->kind == kind;
}

static inline const struct json *json_after(const struct json *value) {
    return value + 1 + (value->kind >= IS_ARRAY ? value->inside : 0);
}

// The loops do nothing for NULL or a value of another kind.
#define json_each_item(item, array)                                                                \
    for (const struct json *(item) = json_is(array, IS_ARRAY) ? (array) + 1 : NULL;                \
         (item) && (item) < json_after(array); (item) = json_after(item))
#define json_each_member(value, object)                                                            \
    for (const struct json *(value) = json_first_member(object); (value);                          \
         (value) = json_next_member(object, value))

const struct json *json_first_member(const struct json *object);
const struct json *json_next_member(const struct json *object, const struct json *member);

static inline const char *json_key(const struct json *member) {
    return member[-1].text;
}

// NULL if `object` is none, lacks the key, or has null for it.
const struct json *json_member(const struct json *object, const char *key);
// NULL unless the member is a string.
const char *json_text(const struct json *object, const char *key);
size_t json_count(const struct json *array);

// Fails, naming `what`, unless the value is of that kind.
bool json_require(struct reader *reader, const struct json *value, enum json_kind kind,
                  const char *what);
// Gives the member, or NULL if it is absent or null. Fails if it is of another kind.
bool json_optional(struct reader *reader, const struct json *object, const char *key,
                   enum json_kind kind, const struct json **member);
// Fails if it is absent, too.
bool json_required(struct reader *reader, const struct json *object, const char *key,
                   enum json_kind kind, const struct json **member);

// A string's text, or any other value as JSON.
NEVER_NULL char *json_show(const struct json *value);
NEVER_NULL char *json_source(const struct json *value);
