#include "arena/marks.h"

#include "arena/large_span.h"
#include "base/os.h"

/* A block's marks take at most 32 KiB. Their price doubles while they find no zeros, to 1 GiB. */
#define FIRST_PRICE (4 * MIB)
/* Blocks that hold other data are marked too, and earn nothing. */
#define REWARD (4 * FIRST_PRICE)

enum { BLOCKS_AT_EACH_PRICE = 4, MOST_DOUBLINGS = 8 };
/* Enough for one block that grows a unit at a time, until its marks can show anything. */
enum { GUESSES = FITTED_MAX / UNIT };
enum { EIGHTHS = DENSITY_PROBES, ALL_MARKS = UINT8_MAX };
_Static_assert(EIGHTHS == 8, "large.marks has a bit for each");

/* Shorter blocks may be cut from regions once they are proven, and regions have no marks. */
static bool can_be_marked(size_t size) {
    return size > FITTED_MAX && size <= LARGEST_KEPT;
}

void mark_budget_note_unproven_freed(struct mark_budget *budget, size_t bytes) {
    if (can_be_marked(bytes)) budget->earned += bytes;
}

void mark_budget_note_zeros_found(struct mark_budget *budget) {
    budget->earned += REWARD;
    budget->blocks_in_vain = 0;
    budget->guesses_left = GUESSES;
}

bool mark_budget_spend(struct mark_budget *budget, size_t size) {
    size_t doublings = min_size(budget->blocks_in_vain / BLOCKS_AT_EACH_PRICE, MOST_DOUBLINGS);
    size_t price = FIRST_PRICE << doublings;
    if (!can_be_marked(size) || budget->earned < price) return false;
    budget->earned -= price;
    budget->blocks_in_vain++;
    return true;
}

bool mark_budget_guess_zeros(struct mark_budget *budget, size_t size) {
    if (size >= 2 * FITTED_MAX || !budget->guesses_left) return false;
    budget->guesses_left--;
    return true;
}

/* The middle of an eighth. The last one lies in the headroom of a block that creeps, and is reached
 * before the block is resized again. */
static size_t offset_of_mark(const struct span *span, size_t eighth) {
    size_t words = density_probed_bytes(large_usable(span)) / sizeof(uint32_t);
    return (words / 2 + eighth * words) / EIGHTHS * sizeof(uint32_t);
}

void marks_lay(struct span *span, size_t from) {
    uint8_t marks = 0;
    for (size_t eighth = 0; eighth < EIGHTHS; eighth++) {
        size_t offset = offset_of_mark(span, eighth);
        if (offset < from) continue;
        *(uint32_t *)(large_block(span) + offset) = 1;
        marks |= (uint8_t)(1u << eighth);
    }
    atomic_store_explicit(&span->large.marks, marks, memory_order_release);
}

bool marks_show_zeros(const struct span *span, enum density_access access) {
    const char *block = large_block(span);
    size_t bytes = density_probed_bytes(large_usable(span));
    uint8_t marks = marks_of(span);
    int misses_left = marks == ALL_MARKS;
    bool has_zeros = false;
    for (size_t eighth = EIGHTHS; eighth-- && marks >> eighth & 1;) {
        if (os_look_at_word(block + offset_of_mark(span, eighth)) == OS_WORD_ZERO)
            has_zeros = true;
        else if (!density_probe(block, bytes, eighth, access) && misses_left-- == 0)
            return false;
    }
    return has_zeros;
}
