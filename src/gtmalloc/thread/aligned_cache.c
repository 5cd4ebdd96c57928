#include "thread/aligned_cache.h"

#include "arena/chain.h"
#include "arena/giving.h"
#include "arena/mixed.h"

#define MOST_BUDGET (128 * KIB)

static void *remove_at(struct aligned_cache *cache, size_t slot) {
    void *block = cache->blocks[slot];
    if (unlikely(!chain_is_sealed(block))) die_overwritten(block);
    store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) - cache->sizes[slot]);
    for (cache->count--; slot < cache->count; slot++) {
        cache->blocks[slot] = cache->blocks[slot + 1];
        cache->sizes[slot] = cache->sizes[slot + 1];
    }
    return block;
}

void *aligned_cache_take(struct aligned_cache *cache, size_t size, size_t alignment) {
    for (size_t slot = cache->count; slot--;) {
        bool fits = cache->sizes[slot] >= size && cache->sizes[slot] - size <= size / 8;
        if (fits && !((uintptr_t)cache->blocks[slot] & (alignment - 1)))
            return chain_unseal(remove_at(cache, slot));
    }
    return NULL;
}

void aligned_cache_note_miss(struct aligned_cache *cache, size_t size, size_t alignment) {
    if (!cache->budget || alignment < cache->least_alignment)
        cache->least_alignment = (uint16_t)alignment;
    cache->budget = (uint32_t)min_size(cache->budget + size + STEP, MOST_BUDGET);
}

bool aligned_cache_put(struct aligned_cache *cache, void *block, size_t size) {
    bool has_room =
        cache->count < ALIGNED_SLOTS && load_relaxed(&cache->bytes) + size <= cache->budget;
    if (!has_room || size <= SMALL_MAX || (uintptr_t)block & (cache->least_alignment - 1u))
        return false;
    chain_link(block, NULL);
    cache->blocks[cache->count] = block;
    cache->sizes[cache->count++] = (uint16_t)size;
    store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) + (uint32_t)size);
    return true;
}

void aligned_cache_reset(struct aligned_cache *cache) {
    store_relaxed(&cache->bytes, 0);
    cache->budget = cache->count = 0;
}

void aligned_cache_flush(struct aligned_cache *cache) {
    while (cache->count) give_block(remove_at(cache, cache->count - 1u));
    aligned_cache_reset(cache);
}

bool aligned_cache_is_sound(const struct aligned_cache *cache) {
    for (size_t slot = 0; slot < cache->count; slot++)
        if (mixed_size(cache->blocks[slot]) != cache->sizes[slot] ||
            !chain_is_sealed(cache->blocks[slot]))
            return false;
    return true;
}
