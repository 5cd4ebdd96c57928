#include "check/state/stacks.h"

#include "check/base/locks.h"
#include "check/base/mappings.h"
#include "check/base/settings.h"

#include <string.h>

enum { BUCKET_BITS = 18, SHELF = 1 << 14, SHELVES = 1 << 14 };

/* Searched with no lock: the release that adds a stack pairs with the acquire of its bucket. */
static struct call_stack *_Atomic *_Atomic buckets;
/* By number. Whoever has a number has seen its entry written. */
static struct call_stack **shelves[SHELVES];
static stack_id last_id;
static struct store store;

struct capture {
    uintptr_t addresses[MOST_FRAMES];
    size_t depth;
    uint64_t hash;
};

static uint64_t hash_of(const struct capture *capture) {
    uint64_t hash = 0;
    for (size_t i = 0; i < capture->depth; i++)
        hash = (hash << 7 | hash >> 57) + capture->addresses[i];
    return hash * 0x9e3779b97f4a7c15u;
}

static struct call_stack *first_in_bucket(uint64_t hash) {
    struct call_stack *_Atomic *table = atomic_load_explicit(&buckets, memory_order_acquire);
    if (!table) return NULL;
    return atomic_load_explicit(&table[hash >> (64 - BUCKET_BITS)], memory_order_acquire);
}

static inline bool has_addresses(const struct call_stack *stack, const struct capture *capture) {
    if (stack->hash != capture->hash || stack->depth != capture->depth) return false;
    uintptr_t difference = 0;
    for (size_t i = 0; i < stack->depth; i++)
        difference |= stack->frames[i].return_address ^ capture->addresses[i];
    return !difference;
}

static struct call_stack *find_or_add(const struct capture *capture, const struct frame *frames) {
    size_t bytes = capture->depth * sizeof *frames;
    struct call_stack *first = first_in_bucket(capture->hash), *stack;
    for (stack = first; stack; stack = stack->next)
        if (has_addresses(stack, capture) && memcmp(stack->frames, frames, bytes) == 0)
            return stack;
    stack_id id = last_id + 1;
    if (id == SHELF * SHELVES) return NULL;
    if (!buckets) buckets = map_table(sizeof(void *) << BUCKET_BITS);
    if (!shelves[id / SHELF]) shelves[id / SHELF] = map_table(SHELF * sizeof(void *));
    if (!buckets || !shelves[id / SHELF]) return NULL;
    stack = store_take(&store, sizeof *stack + bytes);
    if (!stack) return NULL;
    stack->next = first;
    stack->hash = capture->hash;
    stack->id = last_id = id;
    stack->depth = capture->depth;
    memcpy(stack->frames, frames, bytes);
    shelves[id / SHELF][id % SHELF] = stack;
    atomic_store_explicit(&buckets[stack->hash >> (64 - BUCKET_BITS)], stack, memory_order_release);
    return stack;
}

static NOINLINE stack_id intern(const struct capture *capture, unsigned epoch) {
    struct frame frames[MOST_FRAMES];
    for (size_t i = 0; i < capture->depth; i++)
        frames[i] = (struct frame){capture->addresses[i], module_at(capture->addresses[i] - 1)};
    take_lock(STACKS_LOCK);
    struct call_stack *stack = find_or_add(capture, frames);
    if (stack) store_relaxed(&stack->epoch, epoch);
    drop_lock(STACKS_LOCK);
    return stack ? stack->id : 0;
}

stack_id stack_capture(const struct unwind_start *caller) {
    /* Never 0, which a stack has until intern is done with it. */
    unsigned epoch = unwind_watch_unloading() + 1;
    struct capture capture;
    capture.depth = unwind_stack(caller, capture.addresses, settings.frames);
    capture.hash = hash_of(&capture);
    for (struct call_stack *stack = first_in_bucket(capture.hash); stack; stack = stack->next)
        if (has_addresses(stack, &capture) && load_relaxed(&stack->epoch) == epoch)
            return stack->id;
    return intern(&capture, epoch);
}

const struct call_stack *stack_of(stack_id id) {
    static const struct call_stack empty;
    return id ? shelves[id / SHELF][id % SHELF] : &empty;
}
