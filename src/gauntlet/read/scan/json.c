#include "read/scan/json.h"

#include "base/text.h"

#include <jansson.h>
#include <math.h>

const struct json *json_first_member(const struct json *object) {
    return json_is(object, IS_OBJECT) && object->inside ? object + 2 : NULL;
}

const struct json *json_next_member(const struct json *object, const struct json *member) {
    const struct json *key = json_after(member);
    return key < json_after(object) ? key + 1 : NULL;
}

const struct json *json_member(const struct json *object, const char *key) {
    json_each_member(member, object) {
        if (*json_key(member) == *key && strcmp(json_key(member), key) == 0)
            return member->kind == IS_NULL ? NULL : member;
    }
    return NULL;
}

const char *json_text(const struct json *object, const char *key) {
    const struct json *member = json_member(object, key);
    return json_is(member, IS_STRING) ? member->text : NULL;
}

size_t json_count(const struct json *array) {
    size_t count = 0;
    json_each_item(item, array) count++;
    return count;
}

bool json_require(struct reader *reader, const struct json *value, enum json_kind kind,
                  const char *what) {
    static const char *const names[] = {
        [IS_NULL] = "null",       [IS_FALSE] = "false",     [IS_TRUE] = "true",
        [IS_NUMBER] = "a number", [IS_STRING] = "a string", [IS_ARRAY] = "an array",
        [IS_OBJECT] = "an object"};
    // Later errors, such as a limit, then name the line that was being read.
    reader->lines.number = value->line;
    return value->kind == kind ||
           reader_error(reader, "%s must be %s, not %s", what, names[kind], names[value->kind]);
}

bool json_optional(struct reader *reader, const struct json *object, const char *key,
                   enum json_kind kind, const struct json **member) {
    *member = json_member(object, key);
    return !*member || json_require(reader, *member, kind, key);
}

bool json_required(struct reader *reader, const struct json *object, const char *key,
                   enum json_kind kind, const struct json **member) {
    *member = json_member(object, key);
    if (!*member) return reader_error_at(reader, object->line, "\"%s\" is missing", key);
    return json_require(reader, *member, kind, key);
}

static json_t *to_jansson(const struct json *value) {
    json_t *container;
    switch (value->kind) {
    case IS_FALSE:
    case IS_TRUE:
        return json_boolean(value->kind == IS_TRUE);
    case IS_NUMBER:
        if (fabs(value->number) <= 0x1p53 && value->number == floor(value->number))
            return json_integer((json_int_t)value->number);
        return json_real(value->number);
    case IS_STRING:
        return json_string_nocheck(value->text);
    case IS_ARRAY:
        container = json_array();
        json_each_item(item, value) json_array_append_new(container, to_jansson(item));
        return container;
    case IS_OBJECT:
        container = json_object();
        json_each_member(member, value) {
            json_object_set_new_nocheck(container, json_key(member), to_jansson(member));
        }
        return container;
    default:
        return json_null();
    }
}

char *json_source(const struct json *value) {
    json_t *tree = to_jansson(value);
    char *text = json_dumps(tree, JSON_ENCODE_ANY);
    json_decref(tree);
    return text ? text : xstrdup("null");
}

char *json_show(const struct json *value) {
    return value->kind == IS_STRING ? xstrdup(value->text) : json_source(value);
}
