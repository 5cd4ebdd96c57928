// Numbers call stacks, in a table that all processes share. There is no lock, since a process may
// be killed at any point: two that add one stack at once get an entry each, and the tool sums them.
#include "tap.h"

#include <sys/auxv.h>

// Once the table is crowded, new stacks keep only their inner frames, which repeat far more.
enum { CROWDED = LEDGER_STACKS * 3 / 4, SHORT_DEPTH = 4, INDEX_SIZE = 2 * LEDGER_STACKS };

// The same address is other code in another program.
static uint64_t image;

void sites_start(void) {
    image = mix(hash_text(tap_program()), getauxval(AT_BASE));
}

// 0 if the stack is new, and `limit` stacks have been added already.
static uint32_t find_or_add(const uintptr_t *frames, size_t depth, uint32_t limit) {
    uint64_t hash = image + unwind_watch_unloading();
    for (size_t i = 0; i < depth; i++) hash = mix(hash, frames[i]);
    hash |= 1;
    size_t place = hash / 2 % INDEX_SIZE;
    for (uint32_t number; (number = census->stack_index[place]); place = (place + 1) % INDEX_SIZE)
        if (census->stacks[number].hash == hash) return number;

    uint32_t number = census->stack_count < limit ? ++census->stack_count : limit;
    if (number >= limit) return 0;
    modules_describe(census->modules, tap_program(), frames, depth, census->stacks[number].frames);
    census->stacks[number].depth = (uint32_t)depth;
    census->stacks[number].hash = hash;
    while (!atomic_compare_exchange_strong(&census->stack_index[place], &(uint32_t){0}, number))
        place = (place + 1) % INDEX_SIZE;
    return number;
}

uint32_t sites_find(const struct unwind_start *caller) {
    uintptr_t frames[STACK_DEPTH];
    size_t depth = unwind_stack(caller, frames, STACK_DEPTH);
    uint32_t number = find_or_add(frames, depth, CROWDED);
    if (number) return number;
    return find_or_add(frames, depth < SHORT_DEPTH ? depth : SHORT_DEPTH, LEDGER_STACKS);
}
