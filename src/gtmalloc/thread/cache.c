#include "thread/cache.h"

#include "arena/medium.h"
#include "arena/walk.h"
#include "base/text.h"

/* A stack starts short, which costs little memory and keeps the slabs' order. One that both
 * overflows and runs dry is too short for its program, and doubles. */
#define FIRST_HALF_BYTES (2 * KIB)
#define LAST_HALF_BYTES (16 * KIB)
#define FIRST_HALF_LEAST 4
#define FIRST_HALF_MOST 16
#define LAST_HALF_MOST 64

#define MEDIUM_CACHE_BYTES (128 * KIB)

static size_t stack_length(struct stack *stack) {
    return excess_over(load_relaxed(&stack->limit), load_relaxed(&stack->room));
}

static void set_length(struct stack *stack, size_t length) {
    size_t room = max_size(stack->half, excess_over(2 * (size_t)stack->half, length));
    store_relaxed(&stack->room, (uint32_t)room);
    store_relaxed(&stack->limit, (uint16_t)(length + room));
}

static void reset_stack(struct stack *stack, size_t size_class) {
    size_t half = FIRST_HALF_BYTES / class_size(size_class);
    stack->top = NULL;
    stack->half = (uint8_t)clamp_size(half, FIRST_HALF_LEAST, FIRST_HALF_MOST);
    stack->overflowed = false;
    set_length(stack, 0);
}

void cache_reset(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        reset_stack(&cache->stacks[size_class], size_class);
    for (size_t bucket = 0; bucket < MEDIUM_BUCKETS; bucket++) cache->medium[bucket] = NULL;
    store_relaxed(&cache->medium_bytes, 0);
}

static void lengthen(struct stack *stack, size_t size_class) {
    size_t half = 2 * (size_t)stack->half;
    if (half <= LAST_HALF_MOST && half * class_size(size_class) <= LAST_HALF_BYTES)
        stack->half = (uint8_t)half;
}

void *cache_alloc_small(struct cache *cache, size_t size_class) {
    struct stack *stack = &cache->stacks[size_class];
    if (!stack->top) {
        if (stack->overflowed) lengthen(stack, size_class);
        stack->overflowed = false;
        size_t count = slab_take_chain(cache->arena, size_class, &stack->top);
        if (unlikely(!count)) return NULL;
        set_length(stack, count);
    }
    return stack_pop(stack);
}

static void *nth_block(void *block, size_t n) {
    while (--n) block = chain_next(block);
    return block;
}

/* Keeps the newest blocks, which are in the processor's cache, and gives back the batch below them.
 * The rest of a long refill stays, or a class could pass the same long chain to and fro. */
static void overflow(struct stack *stack, size_t size_class) {
    size_t length = stack_length(stack), surplus = length - stack->half;
    size_t batch = min_size(surplus, 2 * (size_t)stack->half);
    void *last_kept = nth_block(stack->top, stack->half);
    void *first = chain_next(last_kept), *rest = NULL;
    if (batch < surplus) {
        void *last = nth_block(first, batch);
        rest = chain_next(last);
        chain_link(last, NULL);
    }
    chain_link(last_kept, rest);
    set_length(stack, length - batch);
    stack->overflowed = true;
    slab_give_chain(first, size_class);
}

void cache_free_small(struct cache *cache, size_t size_class, void *block) {
    struct stack *stack = &cache->stacks[size_class];
    if (unlikely(stack->top == block)) die_double_free(block);
    if (!load_relaxed(&stack->room)) overflow(stack, size_class);
    stack_push(stack, block, load_relaxed(&stack->room));
}

/* `size` is at least SMALL_MAX. */
static size_t bucket_of(size_t size) {
    unsigned doubling = log2_floor(size);
    size_t step = (size >> (doubling - MEDIUM_BUCKET_BITS)) - (1 << MEDIUM_BUCKET_BITS);
    return ((size_t)(doubling - log2_floor(SMALL_MAX)) << MEDIUM_BUCKET_BITS) + step;
}

static void *pop_medium(struct cache *cache, size_t bucket) {
    void *block = cache->medium[bucket];
    cache->medium[bucket] = chain_next(block);
    size_t bytes = load_relaxed(&cache->medium_bytes) - chunk_usable(chunk_of(block));
    store_relaxed(&cache->medium_bytes, bytes);
    return block;
}

static void flush_medium(struct cache *cache) {
    for (size_t bucket = 0; load_relaxed(&cache->medium_bytes); bucket++)
        while (cache->medium[bucket]) medium_free(pop_medium(cache, bucket));
}

void *cache_alloc_medium(struct cache *cache, size_t size) {
    size_t bucket = bucket_of(round_up(size, GRAIN));
    void *block = cache->medium[bucket];
    if (block && chunk_usable(chunk_of(block)) >= size) {
        chunk_of(block)->state = CHUNK_LIVE;
        return pop_medium(cache, bucket);
    }
    block = medium_alloc_without_growing(cache->arena, size);
    if (likely(block)) return block;
    /* Cached blocks keep their free neighbours apart: merge them before the heap grows. */
    flush_medium(cache);
    return medium_alloc(cache->arena, size, MIN_ALIGNMENT);
}

void cache_free_medium(struct cache *cache, void *block) {
    size_t size = chunk_usable(chunk_of(block));
    if (unlikely(size <= SMALL_MAX || size > MEDIUM_CACHE_BYTES / 2)) {
        medium_free(block);
        return;
    }
    size_t bucket = bucket_of(size);
    if (load_relaxed(&cache->medium_bytes) + size > MEDIUM_CACHE_BYTES) {
        medium_free(block);
        return;
    }
    chunk_of(block)->state = CHUNK_CACHED;
    chain_link(block, cache->medium[bucket]);
    cache->medium[bucket] = block;
    store_relaxed(&cache->medium_bytes, load_relaxed(&cache->medium_bytes) + size);
}

void cache_flush(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        void *chain = cache->stacks[size_class].top;
        reset_stack(&cache->stacks[size_class], size_class);
        slab_give_chain(chain, size_class);
    }
    flush_medium(cache);
}

size_t cache_class_bytes(struct cache *cache, size_t size_class) {
    return stack_length(&cache->stacks[size_class]) * class_size(size_class);
}

static bool stack_is_sound(struct stack *stack, size_t size_class) {
    size_t left = stack_length(stack);
    for (void *block = stack->top; block; block = chain_next(block))
        if (!left-- || !walk_is_slab_block(block, class_size(size_class))) return false;
    return left == 0;
}

const char *cache_verify(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        if (!stack_is_sound(&cache->stacks[size_class], size_class))
            return "a freed small block was overwritten";
    size_t left = load_relaxed(&cache->medium_bytes);
    for (size_t bucket = 0; bucket < MEDIUM_BUCKETS; bucket++) {
        for (void *block = cache->medium[bucket]; block; block = chain_next(block)) {
            if (map_kind(block) != KIND_MEDIUM || chunk_of(block)->state != CHUNK_CACHED ||
                __builtin_sub_overflow(left, chunk_usable(chunk_of(block)), &left))
                return "a freed medium block was overwritten";
        }
    }
    return left ? "a freed medium block was overwritten" : NULL;
}
