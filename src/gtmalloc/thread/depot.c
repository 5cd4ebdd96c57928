#include "thread/depot.h"

#include "arena/giving.h"

enum { SLOTS = 16 };

/* A block's address, under its usable grains, so that a search reads no block; or 0. Filling a slot
 * is a release, which pairs with the acquire of whoever empties it. */
typedef uintptr_t entry;
_Static_assert(MEDIUM_MAX / GRAIN >> (64 - ADDRESS_BITS) == 0, "the grains fit above an address");

static _Alignas(CACHE_LINE) _Atomic entry slots[SLOTS];

static size_t size_in(entry packed) {
    return (packed >> ADDRESS_BITS) * GRAIN;
}

static void *live_block_in(entry packed) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it shares a word with its size
    void *block = (void *)(packed % ((uintptr_t)1 << ADDRESS_BITS));
    chunk_of(block)->state = CHUNK_LIVE;
    return block;
}

static void replace(_Atomic entry *slot, entry with) {
    entry before = atomic_exchange_explicit(slot, with, memory_order_acq_rel);
    if (before) give_block(live_block_in(before));
}

void depot_put(void *block) {
    size_t slot = 0;
    while (slot < SLOTS && load_relaxed(&slots[slot])) slot++;
    if (slot == SLOTS) slot = hash_address(block, 32) % SLOTS;
    chunk_of(block)->state = CHUNK_CACHED;
    replace(&slots[slot], (uintptr_t)block | chunk_usable(chunk_of(block)) / GRAIN << ADDRESS_BITS);
}

void *depot_take(size_t size) {
    for (_Atomic entry *slot = slots; slot < slots + SLOTS; slot++) {
        entry seen = load_relaxed(slot);
        if (size_in(seen) - size <= size / 8 &&
            atomic_compare_exchange_strong_explicit(slot, &seen, 0, memory_order_acquire,
                                                    memory_order_relaxed))
            return live_block_in(seen);
    }
    return NULL;
}

void depot_flush(void) {
    for (_Atomic entry *slot = slots; slot < slots + SLOTS; slot++)
        if (load_relaxed(slot)) replace(slot, 0);
}

size_t depot_bytes(void) {
    size_t bytes = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) bytes += size_in(load_relaxed(&slots[slot]));
    return bytes;
}
