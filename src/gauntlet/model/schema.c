#include "model/schema.h"

#include <assert.h>
#include <math.h>
#include <string.h>

const struct schema text_schema = {SCHEMA_TEXT, .size = sizeof(char *)},
                    number_schema = {SCHEMA_NUMBER, .size = sizeof(double)},
                    count_schema = {SCHEMA_COUNT, .size = sizeof(unsigned)},
                    flag_schema = {SCHEMA_FLAG, .size = sizeof(bool)},
                    facts_schema = {SCHEMA_FACTS, .size = sizeof(struct facts)},
                    texts_schema = {SCHEMA_LIST, sizeof(string_list), .item = &text_schema},
                    numbers_schema = {SCHEMA_LIST, sizeof(number_list), .item = &number_schema};

void schema_init(const struct schema *schema, void *value) {
    if (schema->kind == SCHEMA_NUMBER) *(double *)value = NAN;
    each_field(field, schema) schema_init(field->schema, field_in(value, field));
}

bool schema_is_absent(const struct schema *schema, const void *value) {
    if (schema->kind == SCHEMA_TEXT) return !*(char *const *)value;
    if (schema->kind == SCHEMA_NUMBER) return isnan(*(const double *)value);
    if (schema->kind == SCHEMA_COUNT) return !*(const unsigned *)value;
    if (schema->kind == SCHEMA_FLAG) return !*(const bool *)value;
    if (schema->kind == SCHEMA_FACTS) return !facts_count(value);
    if (schema->kind == SCHEMA_LIST) return !((const struct any_list *)value)->count;
    each_field(field, schema)
        if (!schema_is_absent(field->schema, field_in(value, field))) return false;
    return true;
}

void *schema_append(const struct schema *item, void *list) {
    struct any_list *any = list;
    size_t capacity = any->capacity;
    if (any->count == capacity) any->items = vector_grow(any->items, &capacity, item->size);
    any->capacity = capacity;
    void *added = memset(any->items + any->count++ * item->size, 0, item->size);
    schema_init(item, added);
    return added;
}

void schema_copy(const struct schema *schema, void *into, const void *from) {
    assert(into != from);
    const struct any_list *list = from;
    if (schema->kind == SCHEMA_RECORD) {
        each_field(field, schema)
            schema_copy(field->schema, field_in(into, field), field_in(from, field));
    } else if (schema->kind == SCHEMA_LIST) {
        for (size_t i = 0; i < list->count; i++)
            schema_copy(schema->item, schema_append(schema->item, into),
                        list->items + i * schema->item->size);
    } else if (schema->kind == SCHEMA_FACTS) {
        facts_fill(into, from);
    } else if (schema_is_absent(schema, into)) {
        if (schema->kind == SCHEMA_TEXT)
            string_set(into, *(char *const *)from);
        else
            memcpy(into, from, schema->size);
    }
}

void schema_free(const struct schema *schema, void *value) {
    if (schema->kind == SCHEMA_TEXT) free(*(char **)value);
    if (schema->kind == SCHEMA_FACTS) facts_free(value);
    each_field(field, schema) schema_free(field->schema, field_in(value, field));
    if (schema->kind != SCHEMA_LIST) return;
    struct any_list *list = value;
    for (size_t i = 0; i < list->count; i++)
        schema_free(schema->item, list->items + i * schema->item->size);
    vector_free(list);
}
