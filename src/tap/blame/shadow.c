// A byte for every 8 bytes of address space, in which a live block's size is noted. Asking the
// allocator would give the rounded size and hide part of its waste, and a hash table would miss the
// cache at every call. Blocks do not overlap, so no two threads write one byte.
#include "tap.h"

enum {
    ADDRESS_BITS = 48,
    LEAF_BITS = 28,
    GRANULE_BITS = 3,
    LEAVES = 1 << (ADDRESS_BITS - LEAF_BITS),
    LEAF_MARKS = 1 << (LEAF_BITS - GRANULE_BITS),
};

// A mark is 0 for no block, or a size plus one, or MARK_LONG. Then the size is in the next eight
// marks, which such a block covers too.
enum { MARK_LONG = 0x7f, MARK_TRACKED = 0x80 };

typedef uint64_t __attribute__((aligned(1), may_alias)) long_size;

struct leaf {
    uint8_t marks[LEAF_MARKS + sizeof(long_size)];
    _Atomic bool touched[LEAF_MARKS / TAP_PAGE];
};

static struct leaf *_Atomic *leaves;

bool shadow_start(void) {
    leaves = tap_map(LEAVES * sizeof *leaves);
    return leaves != NULL;
}

// The loser of a race leaves its leaf unused, which costs only address space.
static struct leaf *add_leaf(struct leaf *_Atomic *slot) {
    struct leaf *present = NULL, *leaf = tap_map(sizeof *leaf);
    return atomic_compare_exchange_strong(slot, &present, leaf) ? leaf : present;
}

static inline struct leaf *_Atomic *slot_of(const void *block) {
    return &leaves[((uintptr_t)block >> LEAF_BITS) % LEAVES];
}

static inline size_t place_of(const void *block) {
    return ((uintptr_t)block >> GRANULE_BITS) % LEAF_MARKS;
}

bool shadow_add(void *block, size_t size, bool is_tracked) {
    struct leaf *leaf = *slot_of(block);
    if (!leaf) leaf = add_leaf(slot_of(block));
    if (!leaf) return false;
    size_t place = place_of(block);
    if (!leaf->touched[place / TAP_PAGE]) census_touch(&leaf->touched[place / TAP_PAGE]);
    bool is_long = size + 1 >= MARK_LONG;
    leaf->marks[place] = (uint8_t)((is_long ? MARK_LONG : size + 1) | is_tracked * MARK_TRACKED);
    if (is_long) *(long_size *)&leaf->marks[place + 1] = size;
    return true;
}

struct known_block shadow_take(void *block) {
    struct leaf *leaf = *slot_of(block);
    uint8_t *mark = leaf ? &leaf->marks[place_of(block)] : NULL;
    if (!mark || !*mark) return (struct known_block){0};
    struct known_block known = {(size_t)(*mark & MARK_LONG) - 1, true, *mark & MARK_TRACKED};
    if ((*mark & MARK_LONG) == MARK_LONG) {
        known.size = *(long_size *)(mark + 1);
        *(long_size *)(mark + 1) = 0;
    }
    *mark = 0;
    return known;
}
