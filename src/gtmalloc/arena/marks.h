/* Tells a large block that the program fills with zeros from one that it never touches.
 *
 * A mark is a word that is not zero, stored in a block before it is handed out. Finding it cleared
 * shows that the program has written there. Each mark may make a page resident for nothing, so an
 * arena earns them slowly, by freeing blocks that seemed unused, and quickly once they find zeros.
 */
#pragma once

#include "arena/density.h"
#include "pages/map.h"

struct mark_budget {
    size_t earned;
    size_t blocks_in_vain; /* Marked since zeros were last found. */
    size_t guesses_left;
};

/* These four need the arena's lock. */
void mark_budget_note_unproven_freed(struct mark_budget *budget, size_t bytes);
void mark_budget_note_zeros_found(struct mark_budget *budget);
/* Whether a block of this size is to be marked. If so, it has been paid for. */
bool mark_budget_spend(struct mark_budget *budget, size_t size);

/* Whether to take a growing block that has no marks yet for one that is filled with zeros. */
bool mark_budget_guess_zeros(struct mark_budget *budget, size_t size);

/* Marks the block from an offset on, which must be past all that the program has stored. */
void marks_lay(struct span *span, size_t from);

/* Bit n is set if eighth n of the block was given a mark. */
static inline uint8_t marks_of(const struct span *span) {
    return atomic_load_explicit(&span->large.marks, memory_order_acquire);
}

/* Whether the marked part of the block has been filled, at least partly with zeros. */
bool marks_show_zeros(const struct span *span, enum density_access access);
