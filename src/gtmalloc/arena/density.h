/* Whether the program fills the blocks that it asks for. Only memory that will be filled should lie
 * in huge pages, since those make all of it resident.
 *
 * A word that is not zero shows that its page has been touched. A touched page may still show only
 * zeros, so the error is always on the side of small pages.
 */
#pragma once

#include "base/common.h"

enum { DENSITY_PROBES = 8 };

/* What the caller knows of the range, in which the program may have made guard pages. */
enum density_access {
    DENSITY_SHARED,   /* Another thread may be making one. */
    DENSITY_HELD,     /* It is being freed, so no other thread is. */
    DENSITY_READABLE, /* It has none, since realloc may copy it. */
};

/* Tries DENSITY_PROBES pages spread over the range; at most `misses` of them may seem untouched. */
bool density_is_high(const char *start, size_t bytes, int misses, enum density_access access);

/* Whether half of the pages seem touched, of four times as many as that tries. */
bool density_is_half_full(const char *start, size_t bytes, enum density_access access);

/* Whether all of those pages seem touched, or all but one both of those and of as many others. */
bool density_is_nearly_full(const char *start, size_t bytes, enum density_access access);

/* How many of those pages seem touched, in a range that others may hold. */
unsigned density_percent(const char *start, size_t bytes);

/* Whether all of those pages seem untouched. The caller holds the range. */
bool density_is_low(const char *start, size_t bytes);
