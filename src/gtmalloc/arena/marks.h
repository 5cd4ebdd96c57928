/* Tells a large block that the program fills with zeros from one that it never touches.
 *
 * A mark is a word that is not zero, stored in the part of a block that the program has yet to use.
 * If it is zero when the block is freed or resized, the program has written there. Later blocks
 * then count as resident, for the page pool and for realloc. That earns no huge pages, since a mark
 * in one would make all of it resident.
 */
#pragma once

#include "pages/map.h"

/* An arena's, under its lock. */
struct mark_budget {
    size_t freed;          /* Bytes of blocks that seemed unused. They pay for a trial of marks. */
    size_t trials_in_vain; /* Since zeros were last found. */
    size_t expected;       /* How many more bytes are expected to be filled with zeros. */
};

struct mark_plan {
    bool expects_zeros, gets_marks;
};

/* For a block of this size, of which `added` bytes are new. It must have no huge pages. */
struct mark_plan mark_budget_plan(struct mark_budget *budget, size_t size, size_t added);

void mark_budget_note_unproven_freed(struct mark_budget *budget, size_t size);
void mark_budget_note_zeros(struct mark_budget *budget, size_t bytes);

/* These two are for the block's holder, and need no lock. */

/* Marks the block from an offset on, which must be past all that the program has stored. */
void marks_lay(struct span *span, size_t from);

/* Forgets the block's marks. Returns about how many bytes they show to be filled with zeros. */
size_t marks_collect(struct span *span);
