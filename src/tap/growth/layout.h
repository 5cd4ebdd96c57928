// What growth's tap keeps, and the tool reads.
//
// The tool makes one file, the ledger, and names it in GROWTH_VARIABLE. Every process of the run
// maps it, and adds its call stacks to it. Right behind that mapping, each process has its private
// `struct growth_tables`, which leads to its live blocks. So the tool finds the tables from the
// process's list of mappings, a fork copies them with the heap that they describe, and nothing
// grows with the number of processes that have come and gone. The tool reads them from outside
// while the process runs.
#pragma once

#include "tap/modules.h"

#include <stdalign.h>
#include <stdbool.h>
#include <time.h>

#define GROWTH_VARIABLE "GAUNTLET_GROWTH"

enum { LARGEST_PAGE = 1 << 16 };

// The ledger.

enum { GROWTH_DEPTH = 14, GROWTH_STACK_BITS = 17, GROWTH_STACKS = 1 << GROWTH_STACK_BITS };

struct growth_stack {
    _Atomic uint64_t hash; // stored last, so a stack that has one is whole
    uint64_t depth;
    uint64_t frames[GROWTH_DEPTH]; // see modules.h; innermost first
};

struct growth_ledger {
    // A thread that wants a look adds one to `asked`, and waits until `answered` has caught up.
    // Both are futexes.
    alignas(LARGEST_PAGE) _Atomic uint32_t asked;
    _Atomic uint32_t answered;
    _Atomic bool asked_at_exit; // and not at a peak
    _Atomic bool closed;        // the tool takes no more looks
    _Atomic int first_pid;

    // Looks at a large heap are far apart, so the tap notes when memory stopped falling in between.
    _Atomic uint32_t looks_begun;
    _Atomic int64_t fell_at;  // when live memory last reached a new low since the look before
    _Atomic int64_t asked_at; // when a look was last asked for; both are of growth_nanoseconds

    _Atomic uint32_t stack_count;                    // may pass GROWTH_STACKS
    _Atomic uint32_t stack_index[2 * GROWTH_STACKS]; // by hash; 0 if empty
    struct growth_stack stacks[GROWTH_STACKS];       // the first stands for those with no room
    struct module modules[LEDGER_MODULES];
};

static inline int64_t growth_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// The live blocks. Addresses are cut into regions, each with a hash table of the blocks that start
// in it. A block is one word, and 0 is an empty slot. From the lowest bit, it holds:
//   the offset in the region, in units of 8 bytes
//   the number of the stack that allocated it
//   a mark, while realloc works on it
//   the size: in units of 8 bytes, or, under a top bit, of 4096
// Offset and size take in the allocator's header and rounding.

enum {
    REGION_SHIFT = 20,
    REGION_BYTES = 1 << REGION_SHIFT,
    SMALLEST_PAGE = 4096,
    REGION_PAGES = REGION_BYTES / SMALLEST_PAGE, // at most
    LEAF_SHIFT = 14,
    LEAF_REGIONS = 1 << LEAF_SHIFT,
    LEAVES = 1 << (48 - LEAF_SHIFT - REGION_SHIFT),

    BLOCK_OFFSET_BITS = REGION_SHIFT - 3,
    BLOCK_MARK_SHIFT = BLOCK_OFFSET_BITS + GROWTH_STACK_BITS,
    BLOCK_SIZE_SHIFT = BLOCK_MARK_SHIFT + 1,
    BLOCK_SIZE_BITS = 63 - BLOCK_SIZE_SHIFT,

    LEAST_TABLE_ORDER = 2,
    MOST_TABLE_ORDER = BLOCK_OFFSET_BITS + 1,
    TABLE_ORDER_MASK = (8 << LEAST_TABLE_ORDER) - 1,
};
_Static_assert(MOST_TABLE_ORDER <= TABLE_ORDER_MASK, "the order fits under a table's address");

static inline uint64_t block_pack(uintptr_t start, size_t size, uint32_t stack) {
    const uint64_t most = (1ULL << BLOCK_SIZE_BITS) - 1;
    uint64_t units = size ? (size + 7) / 8 : 1;
    if (units > most) units = (size / 4096 < most ? size / 4096 : most) | (most + 1);
    return start % REGION_BYTES / 8 | (uint64_t)stack << BLOCK_OFFSET_BITS |
           units << BLOCK_SIZE_SHIFT;
}

static inline size_t block_offset(uint64_t block) {
    return block % (1 << BLOCK_OFFSET_BITS) * 8;
}

static inline uint32_t block_stack(uint64_t block) {
    return (block >> BLOCK_OFFSET_BITS) % GROWTH_STACKS;
}

static inline size_t block_size(uint64_t block) {
    return (block >> BLOCK_SIZE_SHIFT) % (1ULL << BLOCK_SIZE_BITS) * (block >> 63 ? 4096 : 8);
}

struct region {
    // The address of the slots, plus the logarithm of their number; 0 if there are none. It changes
    // after a new table is whole and before the old one is reused, so a reader that finds the same
    // value before and after has read one table.
    alignas(64) _Atomic uintptr_t table;
    volatile uint32_t count; // raised before a slot is filled, so that a fork never finds too few
    // A bit for each page that has held a block since it was mapped.
    _Atomic uint64_t held[REGION_PAGES / 64];
};

// A lock for the regions that hash to it.
struct stripe {
    alignas(64) _Atomic bool locked;
    int64_t change; // in live bytes, that looks.c has not been told of
    uint64_t allocations;
};

struct extent_of_tap {
    uintptr_t start, end;
};

enum { GROWTH_STRIPES = 256, GROWTH_EXTENTS = 64 };

struct growth_tables {
    // The kernel clears this part in a forked child, where no thread holds a lock.
    struct {
        alignas(LARGEST_PAGE) struct stripe stripes[GROWTH_STRIPES];
        // Of reallocs of large blocks, whose pages are in no known block for a while.
        _Atomic uint32_t moves_begun, moves_ended;
        _Atomic bool storage_locked;
        _Atomic bool ending; // it has called exit, or left main
    } fresh;

    _Atomic bool bypassed;            // the program has a malloc of its own
    _Atomic bool incomplete;          // there was no memory to note a block in
    char allocator[LEDGER_PATH_SIZE]; // the file whose malloc is behind the tap
    _Atomic uint32_t extent_count;
    struct extent_of_tap extents[GROWTH_EXTENTS]; // all of the tap's own memory
    struct region *_Atomic leaves[LEAVES];        // each has LEAF_REGIONS
};
