#include "base/vector.h"

#include "base/alloc.h"

void *vector_grow(void *items, size_t *capacity, size_t item_size) {
    // Starts at one, because a large table has very many series of a single sample.
    *capacity = *capacity ? *capacity * 2 : 1;
    return xreallocarray(items, *capacity, item_size);
}

void string_list_add(string_list *list, const char *text) {
    vector_push(list, xstrdup(text));
}

void string_list_free(string_list *list) {
    vector_each(text, list) free(*text);
    vector_free(list);
}
