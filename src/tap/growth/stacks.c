// Numbers call stacks, in a table that all processes share. There is no lock, since a process may
// be killed at any point: two that add one stack at once get an entry each, and the tool sums them.
#include "tap.h"

#include <string.h>

enum { INDEX_SIZE = 2 * GROWTH_STACKS, RECENT_SIZE = 1 << 15 };

// By the hash of its addresses in this process: the hash's upper bits, over the stack's number.
static _Atomic uint64_t recent[RECENT_SIZE];

// 0 if the stack is new, and `limit` stacks have been added already.
static uint32_t find_or_add(const uint64_t *frames, size_t depth, uint32_t limit) {
    uint64_t hash = 0;
    for (size_t i = 0; i < depth; i++) hash = mix(hash, frames[i]);
    hash |= 1;
    size_t place = hash / 2 % INDEX_SIZE;
    for (uint32_t number; (number = ledger->stack_index[place]); place = (place + 1) % INDEX_SIZE)
        if (ledger->stacks[number].hash == hash) return number;

    uint32_t number = ledger->stack_count < limit ? ++ledger->stack_count : limit;
    if (number >= limit) return 0;
    struct growth_stack *stack = &ledger->stacks[number];
    memcpy(stack->frames, frames, depth * sizeof *frames);
    stack->depth = depth;
    stack->hash = hash;
    while (!atomic_compare_exchange_strong(&ledger->stack_index[place], &(uint32_t){0}, number))
        place = (place + 1) % INDEX_SIZE;
    return number;
}

// As the table fills, new stacks keep only their inner frames, which repeat far more.
static __attribute__((noinline)) uint32_t number_of(const uintptr_t *addresses, size_t depth) {
    uint64_t frames[GROWTH_DEPTH];
    modules_describe(ledger->modules, program_path, addresses, depth, frames);
    uint32_t number = find_or_add(frames, depth, GROWTH_STACKS / 2);
    if (!number) number = find_or_add(frames, depth < 6 ? depth : 6, GROWTH_STACKS / 8 * 7);
    return number ? number : find_or_add(frames, depth < 2 ? depth : 2, GROWTH_STACKS);
}

uint32_t stacks_find(const struct unwind_start *caller) {
    uintptr_t addresses[GROWTH_DEPTH];
    size_t depth = unwind_stack(caller, addresses, GROWTH_DEPTH);
    uint64_t hash = unwind_watch_unloading();
    for (size_t i = 0; i < depth; i++) hash = mix(hash, addresses[i]);
    _Atomic uint64_t *entry = &recent[hash % RECENT_SIZE];
    uint64_t known = atomic_load_explicit(entry, memory_order_relaxed);
    if (known / GROWTH_STACKS == hash / GROWTH_STACKS) return known % GROWTH_STACKS;
    uint32_t number = number_of(addresses, depth);
    atomic_store_explicit(entry, hash - hash % GROWTH_STACKS + number, memory_order_relaxed);
    return number;
}
