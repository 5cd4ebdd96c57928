/* Whether the program fills the blocks that it asks for. Only memory that will be filled should lie
 * in huge pages, since those make all of it resident.
 *
 * A word that is not zero shows that its page has been touched. A touched page may still show only
 * zeros, so the error is always on the side of small pages.
 */
#pragma once

#include "base/common.h"

/* Tries eight pages spread over the range; at most `misses` of them may seem untouched. */
bool density_is_high(const char *start, size_t bytes, int misses);

/* Whether all of those pages seem untouched. */
bool density_is_low(const char *start, size_t bytes);

/* What is known of an arena's large blocks, for each doubling of size. Needs the arena's lock. */
struct density {
    struct density_record {
        const char *sample; /* A live block that came fresh, and has not been judged. */
        size_t sample_size;
        size_t shown_full; /* The bytes of all that were. */
        int8_t trust;      /* Above 0, the next block is expected to be filled. */
        uint8_t patience;  /* How often the sample may still be found unfilled. */
        bool was_trusted;
        uint8_t misses, to_skip; /* Samples found unfilled in a row, and blocks to pass over. */
    } records[14];
};

/* How many of a new block's first bytes may be expected to be filled. */
size_t density_predict(struct density *density, size_t size);

void density_note_fresh(struct density *density, const char *block, size_t size, bool was_trusted);

/* To be called before a block of `usable` bytes is freed or moved. */
void density_note_end(struct density *density, const char *block, size_t usable);
