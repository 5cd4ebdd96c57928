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
    TABLE_BITS = 25,
};

/* Kinds 1 to LAST_CLASS are slabs of that class, whose blocks threads may cache. */
enum kind {
    KIND_UNKNOWN = 0, /* Not ours, never used, or a direct mapping. */
    KIND_MEDIUM = LAST_CLASS + 1,
    KIND_LARGE, /* The first unit of a large block. */
    KIND_HEAP_SLAB,
    KIND_MIXED, /* Blocks of any size with no headers: see arena/mixed.h. */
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
    uint16_t changes_at;   /* The free_count at which it moves to the next state. */
    uint16_t used_at_look; /* When it was last searched for free pages; 0 after a refill. */
    uint8_t state;
    bool has_clean_end; /* The pages past the carved blocks are not resident. */
};

/* Lengths are in steps of 16 bytes. */
struct mixed {
    struct bounds *bounds;
    uint16_t free_steps;
    uint16_t longest_gap;  /* No request for more than this is tried here. */
    uint16_t listed_under; /* The size of its bin. */
    uint16_t search_from;  /* The gaps before it did not suit the last request. */
    uint8_t hollow_pages;  /* Bit n: small page n has been given back to the kernel. */
};

struct large {
    size_t bytes;                /* Of its units, `offset` included. */
    struct span *next_in_bucket; /* Direct mappings only. */
    uint16_t offset;             /* From the start of its units to the block. */
    uint16_t overhead;           /* The bytes that are not usable, `offset` among them. */
    /* These share a byte that the block's holder changes with no lock. No one else reads them. */
    bool allows_huge_pages : 1;
    bool is_unproven : 1; /* See pages_count_unproven. */
    bool is_rounded : 1;  /* It is creeping, and has been given whole huge pages. */
    bool is_repeat : 1;   /* Its thread had just freed a block of this size when it asked for it. */
    bool is_cached : 1;   /* Freed, and in a thread's cache. */
    uint8_t marks;        /* Bit n: eighth n has a mark (arena/marks.h). Also the holder's alone. */
    bool is_direct;
    /* See arena/forecast.h. These change only under the owner's lock. */
    uint8_t patience : 4;   /* How often it may still be found unfilled; 0 if it is not watched. */
    uint8_t free_looks : 2; /* How often it may still be probed at no cost in patience. */
    bool is_staked : 1, is_seen_filled : 1;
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
        struct mixed mixed;
        struct large large;
        struct {
            bool starts_region, is_unproven;
        }; /* Medium units. */
    };
    /* The page pool's boundary tags, under its lock. Only the two ends of a free run have a state.
     */
    uint32_t run_units;
    uint8_t run_state;
    /* Slabs. Outside the union, since a block's holder may read it while the slab turns mixed. */
    uint16_t block_size;
};
_Static_assert(sizeof(struct span) == CACHE_LINE, "a descriptor fills one cache line");

/* Pointers are set once, to zeroed memory, before any block lies in their range. A unit's kind
 * changes only while it has no live block, except that a slab may turn mixed, and either kind then
 * describes its blocks rightly. So the holder of a block can look it up with relaxed loads. */
struct map_leaf {
    _Atomic uint8_t kinds[1 << (LEAF_BITS - UNIT_BITS)];
    struct span *_Atomic tables[1 << (LEAF_BITS - TABLE_BITS)];
};

struct map_root {
    struct map_leaf *_Atomic leaves[1 << (ADDRESS_BITS - LEAF_BITS)];
};

/* Most heaps lie within their first leaf, which `free` reaches without a load from the root. The
 * root is made when a second leaf is. */
extern HIDDEN struct map_leaf map_first_leaf;
extern HIDDEN _Atomic uintptr_t map_first_index;
extern HIDDEN struct map_root *_Atomic map_root;

ALWAYS_INLINE struct map_leaf *map_leaf_of(const void *address) {
    uintptr_t index = (uintptr_t)address >> LEAF_BITS;
    if (likely(index == load_relaxed(&map_first_index))) return &map_first_leaf;
    struct map_root *root = load_relaxed(&map_root);
    return root ? load_relaxed(&root->leaves[(uint16_t)index]) : NULL;
}

ALWAYS_INLINE _Atomic uint8_t *map_kind_slot(struct map_leaf *leaf, const void *address) {
    return &leaf->kinds[(uint32_t)(uintptr_t)address >> UNIT_BITS];
}

/* Any address may be asked about. */
ALWAYS_INLINE size_t map_kind(const void *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    return likely(leaf) ? load_relaxed(map_kind_slot(leaf, address)) : KIND_UNKNOWN;
}

/* As map_kind, and the unit's descriptor is then seen as it was when the kind was set. */
static inline size_t map_kind_acquire(const void *address) {
    struct map_leaf *leaf = map_leaf_of(address);
    return leaf ? atomic_load_explicit(map_kind_slot(leaf, address), memory_order_acquire)
                : KIND_UNKNOWN;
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

/* Makes the tables for a range. */
bool map_cover(char *start, size_t bytes);

/* Forgets the units of a range that is about to be unmapped, and frees what pages that allows. */
void map_forget(char *start, size_t bytes);

void map_set_kind(char *start, size_t units, size_t kind);
