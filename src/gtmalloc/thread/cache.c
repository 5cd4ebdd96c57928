#include "thread/cache.h"

#include "arena/walk.h"
#include "base/text.h"

/* A stack starts short, which costs little memory and keeps the slabs' order. One that both
 * overflows and runs dry is too short for its program, and doubles. */
#define FIRST_HALF_BYTES (2 * KIB)
#define LAST_HALF_BYTES (16 * KIB)
#define FIRST_HALF_LEAST 4
#define FIRST_HALF_MOST 16
#define LAST_HALF_MOST 64
#define OVERFLOWS_IN_A_RUN 16
#define FAST_MAX_IN_A_RUN 1
_Static_assert(LAST_CLASS <= 64, "in_a_run has a bit for each class");

static size_t stack_length(struct stack *stack) {
    return excess_over(load_relaxed(&stack->limit), load_relaxed(&stack->room));
}

static void set_length(struct stack *stack, size_t length) {
    size_t room = max_size(stack->half, excess_over(2 * (size_t)stack->half, length));
    store_relaxed(&stack->room, (uint32_t)room);
    store_relaxed(&stack->limit, (uint16_t)(length + room));
}

static uint8_t first_half(size_t size_class) {
    size_t half = FIRST_HALF_BYTES / class_size(size_class);
    return (uint8_t)clamp_size(half, FIRST_HALF_LEAST, FIRST_HALF_MOST);
}

static void reset_stack(struct stack *stack, size_t size_class) {
    stack->top = NULL;
    stack->half = first_half(size_class);
    stack->overflows = 0;
    set_length(stack, 0);
}

static void change_fast_max(struct cache *cache, size_t from, size_t to) {
    atomic_compare_exchange_strong_explicit(&cache->fast_max, &from, to, memory_order_relaxed,
                                            memory_order_relaxed);
}

void cache_reset(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        reset_stack(&cache->stacks[size_class], size_class);
    medium_cache_reset(&cache->medium);
    cache->in_a_run = 0;
    change_fast_max(cache, FAST_MAX_IN_A_RUN, SMALL_MAX);
}

static void lengthen(struct stack *stack, size_t size_class) {
    size_t half = 2 * (size_t)stack->half;
    if (half <= LAST_HALF_MOST && half * class_size(size_class) <= LAST_HALF_BYTES)
        stack->half = (uint8_t)half;
}

static size_t refill(struct cache *cache, size_t size_class, void **chain) {
    struct arena **lender = &cache->lenders[size_class];
    if (unlikely(*lender)) {
        size_t count = slab_take_chain(cache->arena, size_class, false, chain);
        if (!count) count = slab_take_chain(*lender, size_class, false, chain);
        if (count) return count;
        *lender = NULL;
    }
    return slab_take_chain(cache->arena, size_class, true, chain);
}

void *cache_alloc_small(struct cache *cache, size_t size_class) {
    struct stack *stack = &cache->stacks[size_class];
    if (!stack->top) {
        size_t count = refill(cache, size_class, &stack->top);
        if (unlikely(!count)) return NULL;
        if (stack->overflows && stack->overflows < OVERFLOWS_IN_A_RUN) lengthen(stack, size_class);
        stack->overflows = 0;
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
static void *cut_batch(struct stack *stack) {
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
    return first;
}

static void *cut_all(struct stack *stack) {
    void *chain = stack->top;
    stack->top = NULL;
    set_length(stack, 0);
    return chain;
}

static NOINLINE void overflow(struct cache *cache, size_t size_class) {
    struct stack *stack = &cache->stacks[size_class];
    void *chain;
    if (stack->overflows < OVERFLOWS_IN_A_RUN) {
        stack->overflows++;
        chain = cut_batch(stack);
    } else {
        if (!cache->in_a_run) change_fast_max(cache, SMALL_MAX, FAST_MAX_IN_A_RUN);
        cache->in_a_run |= (uint64_t)1 << (size_class - 1);
        stack->half = first_half(size_class);
        chain = cut_all(stack);
    }
    struct arena *owner = map_span(chain)->owner;
    if (owner != cache->arena) cache->lenders[size_class] = owner;
    slab_give_chain(chain, size_class);
}

/* After a structure has been torn down, each block left on a stack may be all that keeps a slab in
 * use, with its free list in no order. An empty slab is carved again from front to back. */
void cache_end_runs(struct cache *cache) {
    for (; cache->in_a_run; cache->in_a_run &= cache->in_a_run - 1) {
        size_t size_class = (size_t)__builtin_ctzll(cache->in_a_run) + 1;
        slab_give_chain(cut_all(&cache->stacks[size_class]), size_class);
    }
    change_fast_max(cache, FAST_MAX_IN_A_RUN, SMALL_MAX);
}

void cache_free_small(struct cache *cache, size_t size_class, void *block) {
    struct stack *stack = &cache->stacks[size_class];
    if (unlikely(stack->top == block)) die_double_free(block);
    if (!load_relaxed(&stack->room)) overflow(cache, size_class);
    stack_push(stack, block, load_relaxed(&stack->room));
}

void cache_flush(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        void *chain = cache->stacks[size_class].top;
        reset_stack(&cache->stacks[size_class], size_class);
        slab_give_chain(chain, size_class);
    }
    medium_cache_flush(&cache->medium);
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
    return medium_cache_is_sound(&cache->medium) ? NULL : "a freed medium block was overwritten";
}
