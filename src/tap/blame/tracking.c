// The sampled blocks that are alive, in a table of fixed size.
#include "tap.h"

enum {
    SLOTS = 1 << 18,
    WINDOW = 32,          // a block lies within this many slots of its hash
    ENOUGH_TO_SCALE = 16, // fewer sampled blocks say little about how many they stand for
    SMALL_STEP = 8,       // growth by at most one part in this many
};

struct slot {
    void *_Atomic block; // claimed by its allocating thread, and cleared by the one that frees it
    uint64_t born_ns;
    uint32_t stack, weight, thread, generation;
};

enum { SLOTS_PER_PAGE = TAP_PAGE / sizeof(struct slot) };

static struct slot *slots;
static _Atomic bool touched[SLOTS / SLOTS_PER_PAGE];

bool tracking_start(void) {
    slots = tap_map(SLOTS * sizeof *slots);
    return slots != NULL;
}

// Finds the slot that holds `held`, near the place of `block`, and claims it if that is NULL.
static struct slot *find_slot(void *block, void *held) {
    size_t home = mix(0, (uintptr_t)block);
    for (size_t i = 0; i < WINDOW; i++) {
        size_t place = (home + i) % SLOTS;
        if (slots[place].block != held) continue;
        if (held) return &slots[place];
        if (!atomic_compare_exchange_strong(&slots[place].block, &(void *){NULL}, block)) continue;
        if (!touched[place / SLOTS_PER_PAGE]) census_touch(&touched[place / SLOTS_PER_PAGE]);
        return &slots[place];
    }
    return NULL;
}

static void note_resize(struct stack *stack, const struct allocation *allocation, uint64_t weight) {
    size_t old = allocation->old_size, size = allocation->size;
    stack->resizes += weight;
    if (size <= old || size - old > old / SMALL_STEP) return;
    stack->small_steps += weight;
    stack->step_bytes += weight * (size - old);
    if (allocation->moved) stack->moved_bytes += weight * old;
}

bool tracking_begin(const struct allocation *allocation, uint32_t weight, uint32_t thread) {
    uint32_t number = sites_find(&allocation->caller);
    struct stack *stack = &census->stacks[number];
    census->samples++;
    stack->blocks += weight;
    stack->bytes += weight * allocation->size;
    raise_to(&stack->not_smallest, ~allocation->size);
    raise_to(&stack->largest, allocation->size);
    if (allocation->old_size) note_resize(stack, allocation, weight);

    struct slot *slot = find_slot(allocation->block, NULL);
    if (!slot) {
        stack->untracked += weight;
        return false;
    }
    uint64_t tracked = atomic_fetch_add(&stack->tracked, 1) + 1;
    uint64_t alive = atomic_fetch_add(&stack->alive, weight) + weight;
    raise_to(&stack->most_alive, tracked < ENOUGH_TO_SCALE ? tracked : alive);
    slot->stack = number;
    slot->weight = weight;
    slot->thread = thread;
    slot->generation = census_generation;
    slot->born_ns = clock_ns(CLOCK_MONOTONIC);
    return true;
}

void tracking_end(void *block, uint32_t thread) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    struct slot *slot = find_slot(block, block);
    if (!slot) return;
    // A block that a child inherited is the parent's to account for. And what a server frees as it
    // shuts down was not freed during the run.
    if (slot->generation == census_generation && !census->head.paused) {
        struct stack *stack = &census->stacks[slot->stack];
        size_t bin = 0;
        for (uint64_t limit = 1000; bin + 1 < LIFETIME_BINS && now - slot->born_ns >= limit; bin++)
            limit *= 10;
        stack->lifetimes[bin] += slot->weight;
        if (slot->thread != thread) stack->freed_remotely += slot->weight;
        stack->tracked--;
        stack->alive -= slot->weight;
    }
    slot->block = NULL;
}
