// Growing arrays of any type. A zeroed vector is empty.
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

// Appends a value, which must not be read from the same vector. Moves the items.
#define vector_push(vector, ...)                                                                   \
    do {                                                                                           \
        if ((vector)->count == (vector)->capacity)                                                 \
            (vector)->items = vector_grow((vector)->items, &(vector)->capacity,                    \
                                          sizeof(__typeof__(*(vector)->items)));                   \
        (vector)->items[(vector)->count] = (__VA_ARGS__);                                          \
        (vector)->count++;                                                                         \
    } while (0)

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

// Frees the array, and not what its items point to.
#define vector_free(vector)                                                                        \
    (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

// Loops with `item` pointing to each element in turn.
#define vector_each(item, vector)                                                                  \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

__attribute__((returns_nonnull)) void *vector_grow(void *items, size_t *capacity, size_t item_size);

// A list that owns its strings.
typedef VECTOR(char *) string_list;

void string_list_add(string_list *list, const char *text);
void string_list_free(string_list *list);
