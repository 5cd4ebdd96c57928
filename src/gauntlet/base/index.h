// Numbers distinct keys 0, 1, 2... in order of arrival, and finds them again in constant time.
// A zeroed index is empty. It keeps its own copy of each key, at an address that never changes.
#pragma once

#include "base/vector.h"

#include <stdint.h>

#define NOT_FOUND SIZE_MAX

struct index_key {
    char *bytes; // followed by a NUL
    uint32_t length, hash;
};

struct index {
    VECTOR(struct index_key) keys;
    uint32_t *slots;   // a key's number plus one, or 0 where empty; at most half are in use
    size_t slot_count; // a power of two
};

// The key's number, or NOT_FOUND.
size_t index_find_bytes(const struct index *index, const void *key, size_t length);
size_t index_find(const struct index *index, const char *key);

// The key's number, which is the next free one if the key is new.
size_t index_add_bytes(struct index *index, const void *key, size_t length);
size_t index_add(struct index *index, const char *key);

static inline size_t index_count(const struct index *index) {
    return index->keys.count;
}

static inline const char *index_key(const struct index *index, size_t number) {
    return index->keys.items[number].bytes;
}

void index_free(struct index *index);
