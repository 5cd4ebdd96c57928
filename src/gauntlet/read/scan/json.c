#include "read/scan/json.h"

#include "base/json_writer.h"
#include "base/text.h"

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

static void write_again(struct json_writer *json, const char *key, const struct json *value) {
    if (value->kind == IS_NUMBER) {
        write_number(json, key, value->number);
    } else if (value->kind == IS_FALSE || value->kind == IS_TRUE) {
        write_bool(json, key, value->kind == IS_TRUE);
    } else if (value->kind < IS_ARRAY) {
        write_string(json, key, value->kind == IS_STRING ? value->text : NULL);
    } else {
        write_open(json, key, value->kind == IS_ARRAY ? '[' : '{');
        json_each_item(item, value) write_again(json, NULL, item);
        json_each_member(member, value) write_again(json, json_key(member), member);
        write_close(json, value->kind == IS_ARRAY ? ']' : '}');
    }
}

char *json_source(const struct json *value) {
    struct buffer text = {0};
    write_again(&(struct json_writer){.out = &text, .depth = JSON_ONE_LINE}, NULL, value);
    return buffer_take(&text);
}

char *json_show(const struct json *value) {
    return value->kind == IS_STRING ? xstrdup(value->text) : json_source(value);
}
