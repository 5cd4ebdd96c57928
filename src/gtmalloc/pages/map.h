/* From an address to what lives there.
 *
 * Memory is managed in aligned units of 32 KiB. Each has a kind, which is all that `free` needs for
 * a small block, and a descriptor, kept out of line so that a unit can go back to the kernel whole.
 * The tables come into being as the heap grows: no large range is reserved.
 */
#pragma once

#include "base/list.h"
#include "base/size_class.h"

enum {
    UNIT_BITS = 15,
    UNIT = 1 << UNIT_BITS,
    /* Linux gives out higher addresses only to a caller that asks for them. */
    ADDRESS_BITS = 48,
    LEAF_BITS = 32,
    TABLE_BITS = 26,
};

/* Kinds 1 to LAST_CLASS are slabs of that class, whose blocks threads may cache. */
enum kind {
    KIND_UNKNOWN = 0, /* Not ours, never used, or a direct mapping. */
    KIND_MEDIUM = LAST_CLASS + 1,
    KIND_LARGE, /* The first unit of a large block. */
    KIND_HEAP_SLAB,
    KIND_FREED,
    KIND_COUNT
};

enum run_state { RUN_NONE, RUN_DIRTY, RUN_CLEAN };

/* By how much of a slab is free: next to nothing, a little, a fair share. */
enum slab_state { SLAB_CLOSED, SLAB_AJAR, SLAB_OPEN, SLAB_STATES };

/* Invariant: used + free_count == carved <= capacity. Blocks in thread caches count as used. */
struct slab {
    void *free;
    uint16_t used, free_count, carved, capacity;
    uint16_t block_size;
    uint16_t changes_at; /* The free_count at which it moves to the next state. */
    uint8_t state;
    uint8_t hollow_pages;  /* See arena/hollow.h. */
    uint16_t hollow_count; /* Part of free_count, but not in the list. */
};

struct large {
    size_t bytes;
    struct span *next_in_bucket; /* Direct mappings only. */
    bool is_direct, allows_huge_pages;
};

/* The descriptor of a unit, or of a direct mapping. It fills one cache line, so two threads' slabs
 * never share one. While the unit is in use, its owner's lock guards all but the run fields. */
struct span {
    struct link link;
    char *start;
    /* Fixed while the span has a live block, so the block's holder reads it with no lock. Atomic
     * because a heap that is being destroyed also reads its neighbours'. */
    struct arena *_Atomic owner;
    union {
        struct slab slab;
        struct large large;
        bool starts_region; /* Medium units. */
    };
    /* The page pool's boundary tags, under its lock. Only the two ends of a free run have a state.
     */
    uint32_t run_units;
    uint8_t run_state;
};
_Static_assert(sizeof(struct span) == CACHE_LINE, "a descriptor fills one cache line");

/* Pointers are set once, under the page pool's lock, to zeroed memory. Kinds change only while
 * no live block is in the unit. Whoever holds a block has therefore seen the final value of all
 * that a look-up of it reads, and relaxed loads suffice. */
struct map_leaf {
    _Atomic uint8_t kinds[1 << (LEAF_BITS - UNIT_BITS)];
    struct span *_Atomic tables[1 << (LEAF_BITS - TABLE_BITS)];
};

extern HIDDEN struct map_leaf *_Atomic map_root[1 << (ADDRESS_BITS - LEAF_BITS)];

ALWAYS_INLINE struct map_leaf *map_leaf_of(const void *address) {
    return load_relaxed(&map_root[(uint16_t)((uintptr_t)address >> LEAF_BITS)]);
}

ALWAYS_INLINE _Atomic uint8_t *map_kind_slot(struct map_leaf *leaf, const void *address) {
    return &leaf->kinds[(uint32_t)(uintptr_t)address >> UNIT_BITS];
}

/* Any address may be asked about. */
ALWAYS_INLINE size_t map_kind(const void *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    return likely(leaf) ? load_relaxed(map_kind_slot(leaf, address)) : KIND_UNKNOWN;
}

static inline bool kind_is_class(size_t kind) {
    return kind - 1 < LAST_CLASS;
}

/* The address must be one that map_cover has covered. */
static inline struct span *map_span(const void *address) {
    uint32_t offset = (uint32_t)(uintptr_t)address;
    struct span *table = load_relaxed(&map_leaf_of(address)->tables[offset >> TABLE_BITS]);
    return &table[offset % (1 << TABLE_BITS) >> UNIT_BITS];
}

static inline struct span *span_of_link(struct link *link) {
    return container_of(link, struct span, link);
}

/* As map_span, for any address: NULL where there is no table. */
struct span *map_find_span(const void *address);

/* Makes the tables for a range. The caller holds the page pool's lock. */
bool map_cover(char *start, size_t bytes);

void map_set_kind(char *start, size_t units, size_t kind);
