/* The bytes round a block, and in a freed one, that nothing should write.
 *
 *   | padding, or a heap's link | front guard | the block, to the byte | rear guard |
 *   ^ what the core gave                      ^ what the program gets
 */
#pragma once

#include "check/state/members.h"
#include "check/state/records.h"

#include <mcheck.h>

enum { GUARD = 32, GUARD_BYTE = 0xfb, POISON_BYTE = 0xdf };
_Static_assert(2 * GUARD >= RECORD_SPACING, "guards keep blocks far enough apart");
_Static_assert(sizeof(struct member) <= GUARD, "a link takes the room of one more guard");

/* Larger blocks are poisoned at their ends only. The pages between go back to the kernel, and
 * should still be zero when the block leaves the quarantine. */
#define LARGEST_POISONED (4 * MIB)

static inline size_t block_front(const struct block *block) {
    return max_size(block_alignment(block),
                    block->facts.family == FAMILY_IN_HEAP ? 2 * GUARD : GUARD);
}

/* Larger blocks tend to have larger elements, and so to be missed by more. */
static inline size_t block_rear(const struct block *block) {
    size_t size = block->facts.size;
    return round_up(size + GUARD + min_size(size / 8, KIB), MIN_ALIGNMENT) - size;
}

static inline size_t block_footprint(const struct block *block) {
    return block_front(block) + block->facts.size + block_rear(block);
}

static inline char *block_base(const struct block *block) {
    return block->start - block_front(block);
}

void guards_paint(const struct block *block);

/* Reports damage. `call` is the function that is looking, and `stack` its stack, if any. */
enum mcheck_status guards_check(const struct block *block, const char *call, stack_id stack);

/* Covers the block and its guards. */
void poison_paint(const struct block *block);
/* Reports damage. */
enum mcheck_status poison_check(const struct block *block);
