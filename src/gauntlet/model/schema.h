// Describes a struct schema_field by field, so that one piece of code frees it, copies it, and
// writes and reads it as JSON. To add a key to a record, add its member and one FIELD line.
//
// A value that is absent is NULL, NAN, false, an empty list, or a record of nothing but those.
#pragma once

#include "model/facts.h"

#include <stdbool.h>

typedef VECTOR(double) number_list;

enum schema_kind {
    SCHEMA_TEXT,   // char *, which the record owns
    SCHEMA_NUMBER, // double
    SCHEMA_COUNT,  // unsigned, of which 0 is absent
    SCHEMA_FLAG,   // bool
    SCHEMA_FACTS,  // struct facts
    SCHEMA_RECORD, // a struct
    SCHEMA_LIST,   // a VECTOR
};

struct schema {
    enum schema_kind kind;
    size_t size;
    const struct schema_field *fields; // of a record; the last has no key
    const struct schema *item;         // of a list
};

struct schema_field {
    const char *key;
    size_t offset;
    const struct schema *schema;
    bool optional;                       // the key is left out, not null, if its value is absent
    bool (*applies)(const void *record); // the key is left out unless this holds; or NULL
};

extern const struct schema text_schema, number_schema, count_schema, flag_schema, facts_schema,
    texts_schema, numbers_schema;

// clang-format off
#define SCHEMA_OF(value) _Generic((value), char *: &text_schema, double: &number_schema,           \
    unsigned: &count_schema, bool: &flag_schema, struct facts: &facts_schema,                      \
    string_list: &texts_schema, number_list: &numbers_schema)
// The key is the member's name. What may follow is `.optional = true` or `.applies = function`.
#define FIELD(type, member, ...) NESTED(type, member, SCHEMA_OF(((type *)0)->member), __VA_ARGS__)
#define NESTED(type, member, of, ...) {#member, offsetof(type, member), .schema = (of), __VA_ARGS__}
#define RECORD(type, ...)                                                                          \
    {SCHEMA_RECORD, sizeof(type), .fields = (const struct schema_field[]){__VA_ARGS__, {0}}}
#define LIST_OF(of) (&(const struct schema){SCHEMA_LIST, sizeof(struct any_list), .item = (of)})
// clang-format on

#define each_field(field, schema)                                                                  \
    for (const struct schema_field *(field) = (schema)->fields; (field) && (field)->key; (field)++)

// The layout of every VECTOR.
struct __attribute__((may_alias)) any_list {
    char *items;
    size_t count, capacity;
};

static inline void *field_in(const void *record, const struct schema_field *field) {
    return (char *)record + field->offset;
}

// Makes a zeroed value absent.
void schema_init(const struct schema *schema, void *value);
bool schema_is_absent(const struct schema *schema, const void *value);
// Appends an absent item to a VECTOR, and returns it.
void *schema_append(const struct schema *item, void *list);
// Fills what is absent in `into`, and appends to its lists.
void schema_copy(const struct schema *schema, void *into, const void *from);
void schema_free(const struct schema *schema, void *value);
