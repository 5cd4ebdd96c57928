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

// A slot's low bits hold a key's number plus one. The rest are those of its hash, so that passing
// over other keys seldom has to fetch them.
static uint32_t number_bits(const struct index *index) {
    return (uint32_t)(index->slot_count - 1);
}

static uint32_t slot_value(const struct index *index, size_t number, uint32_t hash) {
    return (hash & ~number_bits(index)) | (uint32_t)(number + 1);
}

// The slot that holds the key, or the empty one where it belongs.
static uint32_t *slot_for(const struct index *index, const void *key, size_t length,
                          uint32_t hash) {
    for (size_t at = hash;; at++) {
        uint32_t *slot = &index->slots[at & number_bits(index)];
        if (!*slot) return slot;
        if ((*slot ^ hash) & ~number_bits(index)) continue;
        const struct index_key *held = &index->keys.items[(*slot & number_bits(index)) - 1];
        if (held->hash == hash && held->length == length && memcmp(held->bytes, key, length) == 0)
            return slot;
    }
}

static void grow(struct index *index) {
    enum { AHEAD = 16 };
    free(index->slots);
    index->slot_count = index->slot_count ? index->slot_count * 2 : 16;
    index->slots = xcalloc(index->slot_count, sizeof *index->slots);
    for (size_t i = 0; i < index->keys.count; i++) {
        const struct index_key *key = &index->keys.items[i];
        // A large table misses the cache at every key, so several are fetched at once.
        if (i + AHEAD < index->keys.count)
            __builtin_prefetch(&index->slots[key[AHEAD].hash & number_bits(index)], 1);
        size_t at = key->hash;
        while (index->slots[at & number_bits(index)]) at++;
        index->slots[at & number_bits(index)] = slot_value(index, i, key->hash);
    }
}

size_t index_find_bytes(const struct index *index, const void *key, size_t length) {
    if (!index->slots) return NOT_FOUND;
    uint32_t held = *slot_for(index, key, length, hash_of(key, length));
    return held ? (held & number_bits(index)) - 1 : NOT_FOUND;
}

size_t index_find(const struct index *index, const char *key) {
    return index_find_bytes(index, key, strlen(key));
}

// Keys share chunks, which grow with the index: a block for each would double a large one's memory.
static char *make_room(struct index *index, size_t size) {
    enum { USUAL_KEY = 16, LARGEST_CHUNK = 1 << 20 };
    if (size > index->room) {
        size_t chunk = index->keys.count * USUAL_KEY;
        index->room = size + (chunk < LARGEST_CHUNK ? chunk : LARGEST_CHUNK);
        vector_push(&index->chunks, xmalloc(index->room));
    }
    index->room -= size;
    return *vector_last(&index->chunks) + index->room;
}

size_t index_add_bytes(struct index *index, const void *key, size_t length) {
    if (index->keys.count * 2 >= index->slot_count) grow(index);
    uint32_t hash = hash_of(key, length);
    uint32_t *slot = slot_for(index, key, length, hash);
    if (!*slot) {
        char *copy = make_room(index, length + 1);
        memcpy(copy, key, length);
        copy[length] = '\0';
        vector_push(&index->keys, (struct index_key){copy, (uint32_t)length, hash});
        *slot = slot_value(index, index->keys.count - 1, hash);
    }
    return (*slot & number_bits(index)) - 1;
}

size_t index_add(struct index *index, const char *key) {
    return index_add_bytes(index, key, strlen(key));
}

void index_free(struct index *index) {
    string_list_free(&index->chunks);
    vector_free(&index->keys);
    free(index->slots);
    *index = (struct index){0};
}
