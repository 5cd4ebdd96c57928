#include "model/facts.h"

void facts_set(struct facts *facts, const char *key, const char *value) {
    size_t number = index_add(&facts->keys, key);
    if (number == facts->values.count)
        string_list_add(&facts->values, value);
    else
        string_set(&facts->values.items[number], value);
}

void facts_setf(struct facts *facts, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *value = xvformat(format, arguments);
    va_end(arguments);
    facts_set(facts, key, value);
    free(value);
}

const char *facts_get(const struct facts *facts, const char *key) {
    size_t number = index_find(&facts->keys, key);
    return number == NOT_FOUND ? NULL : facts_value(facts, number);
}

void facts_fill(struct facts *into, const struct facts *from) {
    for (size_t i = 0; i < facts_count(from); i++)
        if (!facts_get(into, facts_key(from, i)))
            facts_set(into, facts_key(from, i), facts_value(from, i));
}

void facts_free(struct facts *facts) {
    index_free(&facts->keys);
    string_list_free(&facts->values);
}
