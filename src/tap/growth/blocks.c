// Each region's table is probed linearly, and is between 5/16 and 13/16 full: a live block costs
// from 10 to 26 bytes. A fork may copy a table in the middle of another thread's change, and the
// tool reads it at any time. At worst, either then sees one block twice.
#include "tap.h"

enum { TOLD_CHANGE = 32 << 10 }; // bytes; a stripe keeps a smaller change to itself

#define MARK (1ULL << BLOCK_MARK_SHIFT)

struct table {
    volatile uint64_t *slots;
    unsigned order;
};

static struct region *add_leaf(struct region *_Atomic *place) {
    enum { ORDER = LEAF_SHIFT + 6 };
    _Static_assert(sizeof(struct region) * LEAF_REGIONS == 1 << ORDER, "a leaf is one piece");
    struct region *leaf = storage_take(ORDER), *present = NULL;
    if (!leaf || atomic_compare_exchange_strong(place, &present, leaf)) return leaf;
    storage_give(leaf, ORDER);
    return present;
}

static inline struct region *region_at(uintptr_t address, bool may_add) {
    size_t number = address >> REGION_SHIFT;
    if (number >> LEAF_SHIFT >= LEAVES) return NULL;
    struct region *_Atomic *place = &tables->leaves[number >> LEAF_SHIFT];
    struct region *leaf = atomic_load_explicit(place, memory_order_acquire);
    if (!leaf && may_add) leaf = add_leaf(place);
    return leaf ? &leaf[number % LEAF_REGIONS] : NULL;
}

// Threads' heaps lie a power of two apart, and must not share a lock for that.
static inline struct stripe *lock_stripe(uintptr_t address) {
    struct stripe *stripe =
        &tables->fresh.stripes[(mix(0, address >> REGION_SHIFT) >> 40) % GROWTH_STRIPES];
    lock(&stripe->locked);
    return stripe;
}

static inline struct table table_of(const struct region *region) {
    uintptr_t word = atomic_load_explicit(&region->table, memory_order_relaxed);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the tool must see address and order change at once
    return (struct table){(uint64_t *)(word & ~(uintptr_t)TABLE_ORDER_MASK),
                          word & TABLE_ORDER_MASK};
}

// The order is hashed in: with one hash for all, a table's neighbours would pile up in the next.
static inline size_t home_of(struct table table, size_t offset) {
    return mix(table.order, offset) * 0x9e3779b97f4a7c15 >> (64 - table.order);
}

// The slot of the block at this offset, or the empty one where it belongs.
static inline size_t probe(struct table table, size_t offset) {
    size_t mask = ((size_t)1 << table.order) - 1, place = home_of(table, offset);
    for (uint64_t block; (block = table.slots[place]) && block_offset(block) != offset;)
        place = (place + 1) & mask;
    return place;
}

static __attribute__((noinline)) bool resize(struct region *region, unsigned order) {
    struct table old = table_of(region), new = {storage_take(order + 3), order};
    if (!new.slots) return false;
    uint32_t count = 0;
    for (size_t i = 0; old.slots && i < (size_t)1 << old.order; i++) {
        uint64_t block = old.slots[i];
        if (block) new.slots[probe(new, block_offset(block))] = block;
        count += block != 0;
    }
    region->count = count;
    atomic_store_explicit(&region->table, (uintptr_t) new.slots | order, memory_order_release);
    if (old.slots) storage_give((void *)old.slots, old.order + 3);
    return true;
}

static inline bool make_room(struct region *region) {
    struct table table = table_of(region);
    if (!table.slots) return resize(region, LEAST_TABLE_ORDER);
    return region->count < (13U << table.order) / 16 || resize(region, table.order + 1);
}

// Closes the gap by moving later blocks back, so that no slot is ever left as a tombstone.
static inline void vacate(struct region *region, struct table table, size_t gap) {
    size_t mask = ((size_t)1 << table.order) - 1;
    uint64_t block;
    for (size_t next = (gap + 1) & mask; (block = table.slots[next]); next = (next + 1) & mask) {
        if (((next - home_of(table, block_offset(block))) & mask) < ((next - gap) & mask)) continue;
        table.slots[gap] = block;
        gap = next;
    }
    table.slots[gap] = 0;
    if (--region->count < (5U << table.order) / 16 && table.order > LEAST_TABLE_ORDER)
        resize(region, table.order - 1);
}

static inline void set_held(uintptr_t start, size_t size, bool held) {
    size_t region_pages = REGION_BYTES >> page_shift, last = (start + size - 1) >> page_shift;
    for (size_t page = start >> page_shift, count; page <= last; page += count) {
        size_t bit = page & (region_pages - 1), room = region_pages < 64 ? region_pages : 64;
        count = room - bit % 64;
        if (count > last - page + 1) count = last - page + 1;
        struct region *region = region_at(page << page_shift, held);
        if (!region) {
            size_t leaf_pages = region_pages * LEAF_REGIONS;
            count = leaf_pages - (page & (leaf_pages - 1));
            continue;
        }
        _Atomic uint64_t *word = &region->held[bit / 64];
        uint64_t bits = ~0ULL >> (64 - count) << bit % 64;
        uint64_t present = atomic_load_explicit(word, memory_order_relaxed) & bits;
        if (held && present != bits) atomic_fetch_or_explicit(word, bits, memory_order_relaxed);
        if (!held && present) atomic_fetch_and_explicit(word, ~bits, memory_order_relaxed);
    }
}

void blocks_forget_pages(uintptr_t start, size_t size) {
    if (size) set_held(start, size, false);
}

// Returns the change to tell looks.c of, or 0.
static inline int64_t add_change(struct stripe *stripe, int64_t bytes) {
    int64_t change = stripe->change + bytes;
    bool is_small = change > -TOLD_CHANGE && change < TOLD_CHANGE;
    stripe->change = is_small ? change : 0;
    return is_small ? 0 : change;
}

void blocks_add(uintptr_t start, size_t size, uint32_t stack) {
    struct region *region = region_at(start, true);
    if (!region) return;
    uint64_t block = block_pack(start, size, stack);
    int64_t change = 0;
    struct stripe *stripe = lock_stripe(start);
    if (make_room(region)) {
        struct table table = table_of(region);
        size_t place = probe(table, block_offset(block));
        uint64_t replaced = table.slots[place];
        region->count += !replaced;
        table.slots[place] = block;
        stripe->allocations++;
        change = add_change(stripe, (int64_t)block_size(block) - (int64_t)block_size(replaced));
    }
    unlock(&stripe->locked);
    set_held(start, block_size(block), true);
    if (change) looks_note_change(change);
}

static inline volatile uint64_t *slot_of(const struct region *region, uintptr_t start,
                                         uint64_t required) {
    struct table table = table_of(region);
    if (!table.slots) return NULL;
    volatile uint64_t *slot = &table.slots[probe(table, start % REGION_BYTES / 8 * 8)];
    return *slot && (*slot & required) == required ? slot : NULL;
}

static inline size_t remove_block(uintptr_t start, uint64_t required) {
    struct region *region = region_at(start, false);
    if (!region) return 0;
    struct stripe *stripe = lock_stripe(start);
    volatile uint64_t *slot = slot_of(region, start, required);
    size_t size = slot ? block_size(*slot) : 0;
    int64_t change = add_change(stripe, -(int64_t)size);
    if (change) { // a look at a peak must still see this block
        unlock(&stripe->locked);
        looks_note_change(change);
        lock(&stripe->locked);
        slot = slot_of(region, start, required);
    }
    if (slot) vacate(region, table_of(region), (size_t)(slot - table_of(region).slots));
    unlock(&stripe->locked);
    return size;
}

size_t blocks_remove(uintptr_t start) {
    return remove_block(start, 0);
}

void blocks_remove_marked(uintptr_t start) {
    remove_block(start, MARK);
}

size_t blocks_mark(uintptr_t start) {
    struct region *region = region_at(start, false);
    if (!region) return 0;
    struct stripe *stripe = lock_stripe(start);
    volatile uint64_t *slot = slot_of(region, start, 0);
    size_t size = slot ? block_size(*slot |= MARK) : 0;
    unlock(&stripe->locked);
    return size;
}
