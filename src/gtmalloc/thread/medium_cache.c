#include "thread/medium_cache.h"

#include "arena/medium.h"
#include "base/os.h"

#define BASE_BUDGET (128 * KIB)
#define MOST_EARNED (4 * MIB)

enum {
    LIVE_SHARE = 8, /* It earns at most 1/n of the arena's medium blocks. */
    /* A miss costs about 0.1 us. At this rate they take a tenth of the thread's time, which is
     * worth some memory; at a quarter of it, they are not. */
    MISSES_IN_A_WINDOW = 8192,
    HURRIED_WINDOW_MS = 10,
    CALM_WINDOW_MS = 40,
    OVERFLOWS_IN_A_RUN = 32,
};

static bool is_churning(const struct medium_cache *cache) {
    return cache->earned > BASE_BUDGET;
}

static bool has_room(struct medium_cache *cache, size_t size) {
    return load_relaxed(&cache->bytes) + size <= BASE_BUDGET + cache->earned;
}

static void empty(struct medium_cache *cache) {
    for (size_t bucket = 0; load_relaxed(&cache->bytes); bucket++)
        while (cache->tops[bucket]) medium_free(medium_cache_pop(cache, bucket));
}

void medium_cache_flush(struct medium_cache *cache) {
    empty(cache);
    *cache = (struct medium_cache){0};
}

static size_t size_for_churn(struct medium_cache *cache, size_t size) {
    size_t bucket = medium_bucket_of(size);
    /* Too short, or it would have been taken. */
    if (cache->tops[bucket]) medium_free(medium_cache_pop(cache, bucket));
    cache->largest_asked[bucket] = (uint32_t)max_size(cache->largest_asked[bucket], size);
    return cache->largest_asked[bucket];
}

/* Counts a miss that a larger cache would have avoided. */
static void count_miss(struct medium_cache *cache) {
    if (++cache->misses % MISSES_IN_A_WINDOW) return;
    uint64_t now = os_milliseconds(), elapsed = now - cache->window_start;
    cache->window_start = now;
    if (elapsed <= HURRIED_WINDOW_MS) cache->earned = 2 * (cache->earned + BASE_BUDGET);
    if (elapsed > CALM_WINDOW_MS) cache->earned /= 2;
}

void *medium_cache_alloc(struct medium_cache *cache, struct arena *arena, size_t size) {
    void *block = medium_cache_take(cache, size, MIN_ALIGNMENT);
    if (block) return block;
    if (is_churning(cache)) size = size_for_churn(cache, size);
    size_t arena_bytes;
    block = medium_alloc_without_growing(arena, size, &arena_bytes);
    if (cache->overflows) count_miss(cache);
    cache->earned = min_size(cache->earned, min_size(arena_bytes / LIVE_SHARE, MOST_EARNED));
    cache->overflows = 0;
    if (likely(block)) return block;
    /* Cached blocks keep their free neighbours apart: merge them before the heap grows. */
    if (!is_churning(cache)) empty(cache);
    return medium_alloc(arena, size, MIN_ALIGNMENT);
}

/* Returns whether it made room. Sizes that are no longer asked for must not keep new ones out. */
static NOINLINE bool overflow(struct medium_cache *cache, size_t bucket, size_t size) {
    if (++cache->overflows == OVERFLOWS_IN_A_RUN && is_churning(cache)) medium_cache_flush(cache);
    if (cache->tops[bucket] || size > BASE_BUDGET) return false;
    while (!has_room(cache, size)) {
        cache->next_victim = (cache->next_victim + 1) % MEDIUM_BUCKETS;
        if (cache->tops[cache->next_victim])
            medium_free(medium_cache_pop(cache, cache->next_victim));
    }
    return true;
}

void medium_cache_free(struct medium_cache *cache, void *block) {
    size_t size = chunk_usable(chunk_of(block));
    size_t bucket = size > SMALL_MAX ? medium_bucket_of(size) : MEDIUM_BUCKETS;
    if (unlikely(bucket >= MEDIUM_BUCKETS ||
                 (!has_room(cache, size) && !overflow(cache, bucket, size)))) {
        medium_free(block);
        return;
    }
    chunk_of(block)->state = CHUNK_CACHED;
    chain_link(block, cache->tops[bucket]);
    cache->tops[bucket] = block;
    store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) + size);
}

bool medium_cache_is_sound(struct medium_cache *cache) {
    size_t left = load_relaxed(&cache->bytes);
    for (size_t bucket = 0; bucket < MEDIUM_BUCKETS; bucket++) {
        for (void *block = cache->tops[bucket]; block; block = chain_next(block)) {
            if (map_kind(block) != KIND_MEDIUM || chunk_of(block)->state != CHUNK_CACHED ||
                __builtin_sub_overflow(left, chunk_usable(chunk_of(block)), &left))
                return false;
        }
    }
    return left == 0;
}
