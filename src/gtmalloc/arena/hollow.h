/* Giving back the free pages of a slab that is still in use.
 *
 * That destroys the links of the blocks that start in those pages, so they leave the free list and
 * are remembered by page instead. All of this needs the arena's lock.
 */
#pragma once

#include "pages/map.h"

struct block_set {
    uint64_t bits[UNIT / CLASS_STEP / 64];
};

static inline bool block_set_has(const struct block_set *set, size_t index) {
    return set->bits[index / 64] >> index % 64 & 1;
}

/* The slab's free blocks, listed or hollow. False if the list leaves the slab, repeats a block, or
 * disagrees with the counts. */
bool hollow_find_free_blocks(const struct span *span, struct block_set *free_blocks);

/* Returns whether it gave back a page. If so, uncarved blocks have become carved and free. */
bool hollow_out(struct span *span);

/* Moves the blocks of one hollow page to the free list, which is empty. */
void hollow_fill_a_page(struct span *span);
