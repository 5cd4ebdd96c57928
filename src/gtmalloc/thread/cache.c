#include "thread/cache.h"

#include "arena/lending.h"
#include "arena/tenancy.h"
#include "arena/walk.h"
#include "pages/pages.h"

/* A stack starts short, which costs little memory and keeps the slabs' order. One that keeps
 * overflowing and running dry is too short for its program, and doubles. */
#define FIRST_HALF_BYTES (2 * KIB)
#define LAST_HALF_BYTES (32 * KIB)
#define FIRST_HALF_LEAST 4
#define FIRST_HALF_MOST 16
#define LAST_HALF_MOST 1024
#define SWINGS_TO_LENGTHEN 4
/* A run of frees has spilled this many halves and this many bytes. Less may be one step of a
 * collector, whose blocks are soon wanted again. */
#define HALVES_IN_A_RUN 16
#define BYTES_IN_A_RUN (128 * KIB)
/* Frees this many blocks apart are still taken to follow the order of addresses. */
#define NEARLY_NEXT 4
#define FAST_MAX_IN_A_RUN 1
/* Refills start small too, and double every second time: a thread may need few blocks of a class.
 */
#define FIRST_REFILL_BYTES ((size_t)256)
#define REFILLS_TO_FULL_SIZE 10
_Static_assert(LAST_CLASS <= 64, "in_a_run has a bit for each class");

static size_t stack_length(struct cache *cache, size_t size_class) {
    return excess_over(load_relaxed(&cache->paces[size_class].limit),
                       load_relaxed(&cache->stacks[size_class].room));
}

static uint8_t first_half(size_t size_class) {
    size_t half = (uint32_t)FIRST_HALF_BYTES / (uint32_t)class_size(size_class);
    return (uint8_t)clamp_size(half, FIRST_HALF_LEAST, FIRST_HALF_MOST);
}

static void set_length(struct cache *cache, size_t size_class, size_t length) {
    struct stack *stack = &cache->stacks[size_class];
    struct pace *pace = &cache->paces[size_class];
    if (unlikely(!pace->half)) pace->half = first_half(size_class);
    size_t room = max_size(pace->half, excess_over(2 * (size_t)pace->half, length));
    cache->capacity += (length + room - load_relaxed(&pace->limit)) * class_size(size_class);
    store_relaxed(&stack->room, (uint32_t)room);
    store_relaxed(&pace->limit, (uint16_t)(length + room));
}

static void change_fast_max(struct cache *cache, size_t from, size_t to) {
    atomic_compare_exchange_strong_explicit(&cache->gate->fast_max, &from, to, memory_order_relaxed,
                                            memory_order_relaxed);
}

size_t cache_fast_max(const struct cache *cache) {
    return cache->in_a_run ? FAST_MAX_IN_A_RUN : SMALL_MAX;
}

void cache_init(struct cache *cache, struct gate *gate) {
    cache->gate = gate;
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        cache->stacks[size_class].reciprocal = UINT32_MAX / (uint32_t)class_size(size_class) + 1;
}

void cache_reset(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        struct stack *stack = &cache->stacks[size_class];
        stack->top = NULL;
        store_relaxed(&stack->room, 0);
        struct pace *pace = &cache->paces[size_class];
        store_relaxed(&pace->limit, 0);
        pace->half = pace->spilled = pace->reviewed_length = pace->swings = pace->refills = 0;
    }
    medium_cache_reset(&cache->medium);
    aligned_cache_reset(&cache->aligned);
    for (size_t i = 0; i < LARGE_SLOTS; i++) cache->large.slots[i] = NULL;
    store_relaxed(&cache->large.bytes, 0);
    if (cache->in_a_run) change_fast_max(cache, FAST_MAX_IN_A_RUN, SMALL_MAX);
    cache->in_a_run = cache->capacity = 0;
}

static bool has_had_a_run(const struct pace *pace, size_t size_class) {
    return pace->spilled >= HALVES_IN_A_RUN * pace->half &&
           pace->spilled * class_size(size_class) >= BYTES_IN_A_RUN;
}

static void lengthen(struct pace *pace, size_t size_class) {
    if (++pace->swings < SWINGS_TO_LENGTHEN) return;
    size_t half = 2 * (size_t)pace->half;
    pace->swings = 0;
    if (half <= LAST_HALF_MOST && half * class_size(size_class) <= LAST_HALF_BYTES)
        pace->half = (uint16_t)half;
}

static NOINLINE struct batch borrow(struct arena *arena, struct arena **lender, size_t size_class,
                                    size_t bytes) {
    struct batch batch = {0};
    if (!*lender && !arena->classes[size_class].carving && !arena->spare &&
        !pages_have_cached(UNIT))
        *lender = lending_find_slabs(arena, size_class);
    if (*lender && *lender != arena) batch = lending_take_batch(*lender, size_class, bytes);
    if (!batch.count) *lender = NULL;
    return batch;
}

/* The next row is asked for now, so that its lines are near by the time that it is linked. */
static void link_fresh_row(struct batch row, size_t size) {
    chain_link_row(row.first, row.count, size, NULL);
    size_t bytes = row.count * size;
    for (size_t ahead = bytes; ahead < 2 * bytes; ahead += max_size(size, CACHE_LINE))
        __builtin_prefetch((char *)row.first + ahead, 1, 2);
}

static size_t refill(struct cache *cache, size_t size_class, size_t bytes, void **chain) {
    struct arena *arena = tenancy_lock(&cache->arena);
    struct batch batch = {0};
    if (!process_has_one_thread() && !arena->classes[size_class].slabs[SLAB_OPEN])
        batch = borrow(arena, &cache->lenders[size_class], size_class, bytes);
    if (!batch.count) batch = small_take_batch(arena, size_class, bytes);
    cache->refilled |= (uint64_t)1 << (size_class - 1);
    arena_unlock(arena);
    /* Outside the lock, since it may fault. */
    if (batch.is_row) link_fresh_row(batch, class_size(size_class));
    *chain = batch.first;
    return batch.count;
}

void *cache_alloc_small(struct cache *cache, size_t size_class, bool may_grow) {
    struct stack *stack = &cache->stacks[size_class];
    struct pace *pace = &cache->paces[size_class];
    if (!stack->top) {
        size_t bytes = FIRST_REFILL_BYTES << pace->refills / 2;
        if (!may_grow) bytes = min_size(bytes, FIRST_HALF_BYTES);
        if (pace->refills < REFILLS_TO_FULL_SIZE) pace->refills++;
        size_t count = refill(cache, size_class, bytes, &stack->top);
        if (unlikely(!count)) return NULL;
        if (may_grow && pace->spilled && !has_had_a_run(pace, size_class))
            lengthen(pace, size_class);
        pace->spilled = 0;
        set_length(cache, size_class, count);
    }
    if (unlikely(!chain_is_sealed(stack->top))) die_overwritten(stack->top);
    return stack_pop(stack, stack->top);
}

static void *nth_block(void *block, size_t n) {
    while (--n) block = chain_next(block);
    return block;
}

/* Keeps the newest blocks, which are in the processor's cache, and gives back the batch below them.
 * The rest of a long refill stays: it is slow to walk, and a class could pass it to and fro. */
static void *cut_batch(struct cache *cache, size_t size_class) {
    struct stack *stack = &cache->stacks[size_class];
    size_t half = cache->paces[size_class].half, length = stack_length(cache, size_class);
    ASSERT(length >= 2 * half); /* set_length leaves room for at least that. */
    void *last_kept = nth_block(stack->top, half);
    void *first = chain_next(last_kept), *rest = NULL;
    if (length > 2 * half) {
        void *last = nth_block(first, half);
        rest = chain_next(last);
        chain_link(last, NULL);
    }
    chain_link(last_kept, rest);
    set_length(cache, size_class, length - half);
    return first;
}

static void *cut_all(struct cache *cache, size_t size_class) {
    void *chain = cache->stacks[size_class].top;
    cache->stacks[size_class].top = NULL;
    set_length(cache, size_class, 0);
    return chain;
}

static size_t spill(struct cache *cache, size_t size_class, void *chain) {
    if (!chain) return 0;
    struct arena *owner = map_span(chain)->owner;
    if (owner != cache->arena) cache->lenders[size_class] = owner;
    return give_chain(chain);
}

/* Near the end of a teardown in no order, each block is all that keeps its slab in use. The stack
 * then shrinks to next to nothing, since the program may sleep after any free. */
static void spill_in_a_run(struct cache *cache, size_t size_class) {
    struct pace *pace = &cache->paces[size_class];
    if (!cache->in_a_run) change_fast_max(cache, SMALL_MAX, FAST_MAX_IN_A_RUN);
    cache->in_a_run |= (uint64_t)1 << (size_class - 1);
    void *chain = cache->stacks[size_class].top;
    cache->stacks[size_class].top = NULL;
    size_t emptied = spill(cache, size_class, chain), half = pace->half + !emptied;
    pace->half = emptied > 1 ? 1 : (uint16_t)min_size(half, first_half(size_class));
    set_length(cache, size_class, 0);
}

static NOINLINE void overflow(struct cache *cache, size_t size_class) {
    struct pace *pace = &cache->paces[size_class];
    /* A spill shortens the stack, which the next review must not take for demand. */
    pace->reviewed_length = 0;
    if (!pace->half) {
        set_length(cache, size_class, 0);
    } else if (!has_had_a_run(pace, size_class)) {
        pace->spilled += pace->half;
        spill(cache, size_class, cut_batch(cache, size_class));
    } else {
        spill_in_a_run(cache, size_class);
    }
}

/* After a structure has been torn down, each block left on a stack may be all that keeps a slab in
 * use, with its free list in no order. An empty slab is carved again from front to back. */
void cache_end_runs(struct cache *cache) {
    for (; cache->in_a_run; cache->in_a_run &= cache->in_a_run - 1) {
        /* A class may free many slabs, so the rest wait until those have been released. */
        pages_pay_debt();
        if (instalment_is_spent()) return;
        size_t size_class = (size_t)__builtin_ctzll(cache->in_a_run) + 1;
        cache->paces[size_class].half = first_half(size_class);
        give_chain(cut_all(cache, size_class));
    }
    change_fast_max(cache, FAST_MAX_IN_A_RUN, SMALL_MAX);
}

/* A structure is often torn down in the order of its addresses, long after it was last touched.
 * Each free must read its block, so the blocks that may come next are asked for now. */
static void prefetch_next_frees(const char *before, const char *block, size_t size, size_t count) {
    bool is_falling = block < before;
    if ((size_t)(is_falling ? before - block : block - before) > NEARLY_NEXT * size) return;
    size_t step = max_size(size, CACHE_LINE);
    for (size_t ahead = step; ahead <= count * size; ahead += step)
        prefetch_for_writing(is_falling ? block - ahead : block + ahead);
}

void cache_free_small(struct cache *cache, size_t size_class, void *block) {
    struct stack *stack = &cache->stacks[size_class];
    const struct pace *pace = &cache->paces[size_class];
    if (!load_relaxed(&stack->room)) {
        size_t ahead = 2 * min_size(pace->half, FIRST_HALF_MOST);
        if (pace->spilled) prefetch_next_frees(stack->top, block, class_size(size_class), ahead);
        overflow(cache, size_class);
    }
    stack_push(stack, block, chain_key(block), load_relaxed(&stack->room));
}

void cache_review(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++) {
        struct pace *pace = &cache->paces[size_class];
        size_t length = stack_length(cache, size_class);
        bool is_in_demand =
            cache->refilled >> (size_class - 1) & 1 || length < pace->reviewed_length;
        /* A burst of frees may have hidden the demand. */
        bool is_kept = is_in_demand || (pace->was_in_demand && length > pace->reviewed_length);
        if (length && !is_kept) give_chain(cut_all(cache, size_class));
        pace->reviewed_length = is_kept ? (uint16_t)length : 0;
        pace->was_in_demand = is_in_demand;
    }
    cache->refilled = 0;
    medium_cache_review(&cache->medium);
    aligned_cache_flush(&cache->aligned);
}

void cache_flush(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        give_chain(cache->stacks[size_class].top);
    medium_cache_flush(&cache->medium);
    aligned_cache_flush(&cache->aligned);
    large_cache_flush(&cache->large);
    cache_reset(cache);
}

size_t cache_class_bytes(struct cache *cache, size_t size_class) {
    return stack_length(cache, size_class) * class_size(size_class);
}

size_t cache_bytes(struct cache *cache) {
    size_t bytes = load_relaxed(&cache->medium.bytes) + load_relaxed(&cache->aligned.bytes) +
                   load_relaxed(&cache->large.bytes);
    for (size_t i = 1; i <= LAST_CLASS; i++) bytes += cache_class_bytes(cache, i);
    return bytes;
}

static bool stack_is_sound(struct cache *cache, size_t size_class) {
    size_t left = stack_length(cache, size_class);
    for (void *block = cache->stacks[size_class].top; block; block = chain_next(block))
        if (!left-- || !walk_is_small_block(block, class_size(size_class)) ||
            !chain_is_sealed(block))
            return false;
    return left == 0;
}

const char *cache_verify(struct cache *cache) {
    for (size_t size_class = 1; size_class <= LAST_CLASS; size_class++)
        if (!stack_is_sound(cache, size_class)) return "a freed small block was overwritten";
    bool is_sound =
        medium_cache_is_sound(&cache->medium) && aligned_cache_is_sound(&cache->aligned);
    return is_sound ? NULL : "a freed medium block was overwritten";
}
