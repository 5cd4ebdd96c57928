#include "thread/medium_cache.h"

#include "arena/medium.h"
#include "arena/tenancy.h"
#include "base/os.h"
#include "thread/depot.h"

#include <string.h>

#define CALM_BUDGET (128 * KIB)
/* Or 1/n of a large heap, up to a limit: that holds what a collector frees in one step. */
#define CALM_SHARE 16
#define MOST_CALM_BUDGET (512 * KIB)
#define MOST_BUDGET (6 * MIB)
/* A run of frees this long is a program letting go of its heap, not a batch that will come back. */
#define LETTING_GO (2 * MOST_BUDGET)
#define CALM_LETTING_GO (2 * MOST_CALM_BUDGET)
/* Cached and live blocks together pass the peak of the live ones by at most this, and 1/n of it. */
#define PEAK_SLACK (512 * KIB)
#define PEAK_SHARE 16
/* Each review forgets 1/n of that peak, since other sizes may need the memory by now. */
#define PEAK_FADING 4

enum {
    /* The buckets that may serve a request. A block is at most 1/8 longer for each. */
    REACH = 2,
    CHURNING_REACH = 5,
    BUDGET_GROWTH = 8,
    /* A miss costs 0.1 to 0.3 us, or 2 us if its header faults a page in. At this rate they are
     * worth some memory; at a quarter of it, they are not. */
    MISSES_IN_A_WINDOW = 2048,
    HURRIED_WINDOW_MS = 10,
    CALM_WINDOW_MS = 40,
};

/* Row n is the nth doubling above SMALL_MAX, which is 8 steps. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a designator
#define BUCKET(row, column)                                                                        \
    [((8 + (column)) << (row))...((9 + (column)) << (row)) - 1] = (8 * (row) + (column))
#define DOUBLING(row)                                                                              \
    BUCKET(row, 0), BUCKET(row, 1), BUCKET(row, 2), BUCKET(row, 3), BUCKET(row, 4),                \
        BUCKET(row, 5), BUCKET(row, 6), BUCKET(row, 7)
_Static_assert(MEDIUM_BUCKET_BITS == 3, "the table has eight buckets in a doubling");

__extension__ const uint8_t medium_buckets[] = {DOUBLING(0), DOUBLING(1), DOUBLING(2), DOUBLING(3),
                                                DOUBLING(4), DOUBLING(5), DOUBLING(6)};

static void set_budget(struct medium_cache *cache, size_t budget, bool is_churning) {
    cache->budget = min_size(budget, MOST_BUDGET);
    cache->is_churning = is_churning;
    cache->reach = (1u << (is_churning ? CHURNING_REACH : REACH)) - 1;
}

static void shrink_budget(struct medium_cache *cache, size_t divisor) {
    size_t budget = cache->budget / divisor;
    set_budget(cache, budget, budget > CALM_BUDGET);
}

/* Takes a block from each of these buckets in turn. */
static void evict_from(struct medium_cache *cache, uint64_t buckets, size_t bytes_to_keep) {
    void *chain = NULL;
    while (load_relaxed(&cache->bytes) > bytes_to_keep && (buckets &= cache->stocked)) {
        uint64_t later = buckets & ~(uint64_t)1 << cache->last_victim;
        cache->last_victim = (uint32_t)__builtin_ctzll(later ? later : buckets);
        void *block = medium_cache_pop(cache, cache->last_victim);
        chunk_of(block)->state = CHUNK_CACHED;
        chain_link(block, chain);
        chain = block;
    }
    give_chain(chain);
}

static void evict_down_to(struct medium_cache *cache, size_t bytes) {
    evict_from(cache, UINT64_MAX, bytes);
}

void medium_cache_review(struct medium_cache *cache) {
    size_t before = load_relaxed(&cache->bytes);
    evict_from(cache, ~cache->asked, 0);
    /* Room that fills with sizes nobody asks for is too much room. */
    if (cache->is_churning && before - load_relaxed(&cache->bytes) > 2 * CALM_BUDGET)
        shrink_budget(cache, BUDGET_GROWTH);
    cache->asked = 0;
    cache->peak_live -= cache->peak_live / PEAK_FADING;
}

void medium_cache_reset(struct medium_cache *cache) {
    store_relaxed(&cache->bytes, 0);
    memset(&cache->budget, 0, sizeof *cache - offsetof(struct medium_cache, budget));
}

void medium_cache_flush(struct medium_cache *cache) {
    evict_down_to(cache, 0);
    medium_cache_reset(cache);
}

static size_t size_for_churn(struct medium_cache *cache, size_t size) {
    size_t bucket = medium_bucket_of(size);
    /* Too short or misaligned, or it would have been taken. */
    if (cache->tops[bucket]) give_block(medium_cache_pop(cache, bucket));
    cache->largest_asked[bucket] = (uint32_t)max_size(cache->largest_asked[bucket], size);
    return cache->largest_asked[bucket];
}

/* `out` is what the arena has out: the live blocks, and those in this cache. */
static void count_miss(struct medium_cache *cache, size_t size, size_t out, bool may_grow) {
    cache->avoidable_misses += cache->spilled != 0;
    cache->spilled = excess_over(cache->spilled, size);
    cache->spilled_in_a_run = 0;
    if (++cache->misses < MISSES_IN_A_WINDOW) return;
    uint64_t now = os_milliseconds(), elapsed = now - cache->window_start;
    /* If so many misses have hardly moved the heap, the same few blocks came and went. They were
     * not kept, or were a little too short. */
    bool is_level =
        !cache->is_churning && out + CALM_BUDGET - cache->out_at_start < 2 * CALM_BUDGET;
    if (may_grow && elapsed <= HURRIED_WINDOW_MS &&
        (is_level || cache->avoidable_misses > MISSES_IN_A_WINDOW / 2))
        set_budget(cache, BUDGET_GROWTH * (cache->is_churning ? cache->budget : CALM_BUDGET), true);
    if (elapsed > CALM_WINDOW_MS && cache->is_churning) shrink_budget(cache, 2);
    cache->window_start = now;
    cache->out_at_start = out;
    cache->misses = cache->avoidable_misses = 0;
}

static void hold_the_peak_down(struct medium_cache *cache, size_t out) {
    size_t live = excess_over(out, load_relaxed(&cache->bytes));
    cache->peak_live = max_size(cache->peak_live, live);
    size_t peak = cache->peak_live, slack = clamp_size(peak, CALM_BUDGET, PEAK_SLACK);
    evict_down_to(cache, peak - live + peak / PEAK_SHARE + slack);
}

/* Returns whether the cache should be emptied before the arena is asked. */
static bool set_calm_budget(struct medium_cache *cache, struct arena *arena, struct order order,
                            bool may_grow) {
    /* Arenas are shared only when there are many threads for each processor. */
    size_t sharers = max_size(load_relaxed(&arena->tenants), 1);
    size_t least = min_size(CALM_BUDGET / sharers + order.size, CALM_BUDGET);
    size_t share = may_grow ? arena_out_without_large(arena) / CALM_SHARE / sharers : 0;
    set_budget(cache, clamp_size(share, least, MOST_CALM_BUDGET), false);
    /* Cached blocks keep their free neighbours apart, which a small arena would notice if it had
     * to grow. */
    return load_relaxed(&cache->bytes) > share && !cache->is_borrowing &&
           !fit_has_room(&arena->medium.fit, order.size, order.alignment);
}

static void *take_from_arena(struct medium_cache *cache, struct arena **home, struct order order,
                             bool may_grow) {
    if (cache->is_churning && !order.zero) order.size = size_for_churn(cache, order.size);
    struct arena *arena = tenancy_lock(home);
    size_t out = arena->medium.tally.bytes;
    count_miss(cache, order.size, out, may_grow);
    if (!cache->is_churning && set_calm_budget(cache, arena, order, may_grow)) {
        arena_unlock(arena);
        evict_down_to(cache, 0);
        arena = tenancy_lock(home);
    }
    /* A thread this busy is better off with room of its own. */
    order.stays_home = cache->is_churning;
    void *block = block_alloc_and_unlock(arena, order);
    cache->is_borrowing = block && !process_has_one_thread() && map_span(block)->owner != arena;
    if (cache->is_churning) hold_the_peak_down(cache, out);
    return block;
}

static uint16_t mark_of(const struct medium_cache *cache) {
    return (uint16_t)hash_address(cache, 16);
}

/* The size's own bucket may have offered a block that was too short. Any from above will do. */
static void *take_from_above(struct medium_cache *cache, size_t size) {
    size_t bucket = medium_bucket_of(size);
    uint64_t above = cache->stocked >> bucket & cache->reach & ~(uint64_t)1;
    if (!above) return NULL;
    bucket += (unsigned)__builtin_ctzll(above);
    cache->asked |= (uint64_t)1 << bucket;
    return medium_cache_pop(cache, bucket);
}

void *medium_cache_miss(struct medium_cache *cache, struct arena **home, struct order order,
                        bool may_grow) {
    bool is_plain = order.alignment <= GRAIN && !order.zero;
    /* A churning thread would rather replace the short block, so that the fast path can serve. */
    void *block = is_plain && !cache->is_churning ? take_from_above(cache, order.size) : NULL;
    if (!block && is_plain && depot_is_for(order.size)) block = depot_take(order.size);
    if (!block) block = take_from_arena(cache, home, order, may_grow);
    if (block && map_kind(block) == KIND_MEDIUM) chunk_of(block)->taker = mark_of(cache);
    return block;
}

/* Returns whether the thread is letting go of its heap, and so should keep none of it. */
static bool count_spill(struct medium_cache *cache, size_t size) {
    cache->spilled = min_size(cache->spilled + size, MOST_BUDGET);
    cache->spilled_in_a_run += size;
    return cache->spilled_in_a_run > (cache->is_churning ? LETTING_GO : CALM_LETTING_GO);
}

static void make_room(struct medium_cache *cache, size_t size) {
    if (count_spill(cache, size)) {
        set_budget(cache, 0, false);
        evict_down_to(cache, 0);
        return;
    }
    if (!cache->budget) set_budget(cache, CALM_BUDGET, false);
    /* Sizes that are no longer asked for must not keep new ones out. */
    if (!cache->tops[medium_bucket_of(size)] && size <= cache->budget)
        evict_down_to(cache, cache->budget - size);
}

void medium_cache_overflow(struct medium_cache *cache, void *block) {
    size_t size = chunk_usable(chunk_of(block));
    if (depot_is_for(size) && chunk_of(block)->taker != mark_of(cache) && !cache->is_churning) {
        depot_put(block);
        return;
    }
    if (medium_cache_is_for(size)) make_room(cache, size);
    if (!medium_cache_put(cache, block)) give_block(block);
}

bool medium_cache_is_sound(struct medium_cache *cache) {
    size_t left = load_relaxed(&cache->bytes);
    for (size_t bucket = 0; bucket < MEDIUM_BUCKETS; bucket++) {
        for (void *block = medium_untag(cache->tops[bucket]); block;
             block = medium_untag(chain_next(block))) {
            if (map_kind(block) != KIND_MEDIUM || chunk_of(block)->state != CHUNK_CACHED ||
                !chain_is_sealed(block) ||
                __builtin_sub_overflow(left, chunk_usable(chunk_of(block)), &left))
                return false;
        }
    }
    return left == 0;
}
