/* Mixed units: blocks of any size up to a unit, with no headers, whose bounds are in a bitmap.
 *
 * A slab with few blocks left turns into one, so that its free room serves other sizes and its free
 * pages can go back to the kernel. Blocks with a wide alignment live in them too, since a header
 * would cost each of those a whole alignment more.
 */
#pragma once

#include "arena/arena.h"
#include "arena/bounds.h"

/* The size of the block that starts here, or 0 if none does. Its holder needs no lock. */
static inline size_t mixed_size(const void *block) {
    size_t offset = (uintptr_t)block % UNIT;
    if (offset % STEP || map_kind_acquire(block) != KIND_MIXED) return 0;
    return bounds_length(map_span(block)->mixed.bounds, offset / STEP) * STEP;
}

/* The rest need the arena's lock. Sizes and alignments are multiples of STEP, up to UNIT. */

/* Takes up to `most` neighbouring blocks from a gap, sets *first, and returns how many. If `most`
 * is over 1, the alignment must divide the size. */
size_t mixed_take_row(struct arena *arena, size_t size, size_t alignment, size_t most,
                      char **first);

/* Stops the program if no block starts here. */
void mixed_free(struct arena *arena, struct span *span, void *block);

/* Whether the arena holds little more than it has ever had out, and so can afford some speed. */
bool mixed_can_afford_relief(const struct arena *arena);

/* Gaps are slow for blocks that keep coming and going. If enough have, and the arena can afford it,
 * this returns true once: the caller may then take other memory in place of a gap. */
bool mixed_take_relief(struct arena *arena);

/* Makes a mixed unit, with a copy of these bounds, of a unit that is in no list. Its blocks must
 * already count as out. False, with nothing changed, when out of memory. */
bool mixed_adopt(struct arena *arena, struct span *span, const struct bounds *bounds,
                 size_t free_bytes);

/* Gives the kernel the unit's free pages, and returns how many bytes that was. */
size_t mixed_discard_free_pages(struct span *span);

/* Gives every mixed unit of a heap to the page pool, in use or not. */
void mixed_release_all(struct arena *heap);
