#include "base/index.h"

#include "base/alloc.h"

#include <string.h>

// FNV-1a, with the high half folded in because the table uses the low bits.
static uint32_t hash_of(const void *key, size_t length) {
    const unsigned char *bytes = key;
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < length; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
    return (uint32_t)((hash * 0x9e3779b97f4a7c15) >> 32);
}

// The slot that holds the key, or the empty one where it belongs.
static uint32_t *slot_for(const struct index *index, const void *key, size_t length,
                          uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &index->slots[at & (index->slot_count - 1)];
        if (!*slot) return slot;
        const struct index_key *held = &index->keys.items[*slot - 1];
        if (held->hash == hash && held->length == length && memcmp(held->bytes, key, length) == 0)
            return slot;
    }
}

static void grow(struct index *index) {
    free(index->slots);
    index->slot_count = index->slot_count ? index->slot_count * 2 : 16;
    index->slots = xcalloc(index->slot_count, sizeof *index->slots);
    uint32_t count = 0;
    vector_each(key, &index->keys) *slot_for(index, key->bytes, key->length, key->hash) = ++count;
}

size_t index_find_bytes(const struct index *index, const void *key, size_t length) {
    if (!index->slots) return NOT_FOUND;
    uint32_t held = *slot_for(index, key, length, hash_of(key, length));
    return held ? held - 1 : NOT_FOUND;
}

size_t index_find(const struct index *index, const char *key) {
    return index_find_bytes(index, key, strlen(key));
}

size_t index_add_bytes(struct index *index, const void *key, size_t length) {
    if (index->keys.count * 2 >= index->slot_count) grow(index);
    uint32_t hash = hash_of(key, length);
    uint32_t *slot = slot_for(index, key, length, hash);
    if (!*slot) {
        char *copy = xmalloc(length + 1);
        memcpy(copy, key, length);
        copy[length] = '\0';
        vector_push(&index->keys, (struct index_key){copy, (uint32_t)length, hash});
        *slot = (uint32_t)index->keys.count;
    }
    return *slot - 1;
}

size_t index_add(struct index *index, const char *key) {
    return index_add_bytes(index, key, strlen(key));
}

void index_free(struct index *index) {
    vector_each(key, &index->keys) free(key->bytes);
    vector_free(&index->keys);
    free(index->slots);
    *index = (struct index){0};
}
