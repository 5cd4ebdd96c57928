/* A thread's few freed medium blocks, in stacks by size, bounded in bytes.
 *
 * It starts just large enough for a buffer that is freed and allocated again, and grows a little
 * with the heap. A thread that replaces its medium blocks at a high rate earns a larger one, and
 * then also makes the blocks of a bucket alike, so that any of them serves any request.
 * Neighbouring buckets stand in for each other, or each would need a stock of its own. A long run
 * of frees takes all that back.
 */
#pragma once

#include "arena/block.h"
#include "arena/chain.h"

enum {
    MEDIUM_BUCKET_BITS = 3, /* Buckets in each doubling of size, as a power of two. */
    MEDIUM_BUCKETS = 7 << MEDIUM_BUCKET_BITS,
};
_Static_assert(MEDIUM_MAX == SMALL_MAX << 7, "the buckets cover seven doublings");
_Static_assert(MEDIUM_BUCKETS <= 64, "`stocked` has a bit for each bucket");

/* Zeroed memory is one that holds nothing and takes nothing. */
struct medium_cache {
    _Atomic size_t bytes; /* Statistics read it from other threads. */
    size_t budget;
    uint64_t stocked;           /* Bit n: bucket n is not empty. */
    uint64_t asked;             /* Bit n: bucket n has served a request since the last review. */
    uint64_t reach;             /* Bit n: a request may be served from n buckets above its own. */
    void *tops[MEDIUM_BUCKETS]; /* Tagged, as are the links between cached blocks. */

    size_t spilled;          /* Bytes that found no room, less those that have missed since. */
    size_t spilled_in_a_run; /* Since the last miss. */
    size_t peak_live;        /* Of the arena's medium blocks, as seen at misses. */
    uint64_t window_start;
    size_t out_at_start;               /* What the arena had out then. */
    uint32_t misses, avoidable_misses; /* In this window. More room would avoid the second kind. */
    uint32_t last_victim;
    bool is_churning;  /* It has earned the larger budget. */
    bool is_borrowing; /* Its last miss was served by another arena. */
    uint32_t largest_asked[MEDIUM_BUCKETS];
};

static inline bool medium_cache_is_for(size_t size) {
    return size > SMALL_MAX && size <= MEDIUM_MAX;
}

/* By steps of the narrowest bucket. A table, since counting leading zeros is slow on some
 * processors. */
enum { MEDIUM_STEP = SMALL_MAX >> MEDIUM_BUCKET_BITS };
extern HIDDEN const uint8_t medium_buckets[MEDIUM_MAX / MEDIUM_STEP];

static inline size_t medium_bucket_of(size_t size) {
    return medium_buckets[(size - 1) / MEDIUM_STEP];
}

/* A link to a cached block carries its size, and whether it is its stack's last. A call then need
 * not wait for the line of the block that the call before it took. */
enum { TAG_IS_LAST = 1, TAG_SIZE_SHIFT = ADDRESS_BITS - 4 };

static inline void *medium_tag(void *block, size_t size, bool is_last) {
    return (void *)((uintptr_t)block | size << TAG_SIZE_SHIFT | is_last); // NOLINT(*-int-to-ptr)
}

static inline size_t medium_tagged_size(const void *link) {
    return ((uintptr_t)link >> ADDRESS_BITS) * GRAIN;
}

static inline void *medium_untag(const void *link) {
    uintptr_t address_bits = ((uintptr_t)1 << ADDRESS_BITS) - GRAIN;
    return (void *)((uintptr_t)link & address_bits); // NOLINT(*-int-to-ptr)
}

ALWAYS_INLINE void *medium_cache_pop(struct medium_cache *cache, size_t bucket) {
    void *link = cache->tops[bucket], *block = medium_untag(link);
    cache->stocked ^= ((uintptr_t)link & TAG_IS_LAST) << bucket;
    store_relaxed(&cache->bytes, load_relaxed(&cache->bytes) - medium_tagged_size(link));
    cache->tops[bucket] = chain_next(block);
    chunk_of(block)->state = CHUNK_LIVE;
    return chain_unseal(block);
}

/* A cached block for a medium size, or NULL. */
ALWAYS_INLINE void *medium_cache_take(struct medium_cache *cache, size_t size, size_t alignment) {
    size_t bucket = medium_bucket_of(size);
    uint64_t near = cache->stocked >> bucket & cache->reach;
    if (unlikely(!near)) return NULL;
    bucket += (unsigned)__builtin_ctzll(near);
    cache->asked |= (uint64_t)1 << bucket;
    void *link = cache->tops[bucket];
    bool suits =
        !((uintptr_t)medium_untag(link) & (alignment - 1)) && medium_tagged_size(link) >= size;
    return likely(suits) ? medium_cache_pop(cache, bucket) : NULL;
}

/* Takes a block in CHUNK_LIVE, if there is room. */
ALWAYS_INLINE bool medium_cache_put(struct medium_cache *cache, void *block) {
    size_t size = chunk_usable(chunk_of(block)), bytes = load_relaxed(&cache->bytes) + size;
    if (unlikely(!medium_cache_is_for(size) || bytes > cache->budget)) return false;
    size_t bucket = medium_bucket_of(size);
    chunk_of(block)->state = CHUNK_CACHED;
    chain_link(block, cache->tops[bucket]);
    cache->tops[bucket] = medium_tag(block, size, !(cache->stocked >> bucket & 1));
    cache->stocked |= (uint64_t)1 << bucket;
    store_relaxed(&cache->bytes, bytes);
    return true;
}

/* For a request that medium_cache_take could not serve; NULL when out of memory. */
void *medium_cache_miss(struct medium_cache *cache, struct arena **home, struct order order,
                        bool may_grow);
/* For a block that medium_cache_put refused: makes room for it, or gives it to its arena. */
void medium_cache_overflow(struct medium_cache *cache, void *block);

/* Gives back the buckets that have not been asked for since the last call. */
void medium_cache_review(struct medium_cache *cache);

/* Empties it without giving anything back. */
void medium_cache_reset(struct medium_cache *cache);
void medium_cache_flush(struct medium_cache *cache);
bool medium_cache_is_sound(struct medium_cache *cache);
