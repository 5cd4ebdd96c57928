/* How much freed memory to keep resident. Pure policy: the page pool reports what happens, and
 * asks. A page costs little to keep and much to fault in again, so the limits start low and rise
 * only for a program that proves to need its memory back. What it learns fades with time. */
#pragma once

#include "base/common.h"

/* Kept in any case. Small enough that an idle process looks idle. */
#define RETENTION_BASE (4 * MIB)

struct retention {
    size_t released; /* Given back lately, and not yet needed again. */
    size_t regret;   /* Given back, then needed again. */
    size_t squeezed; /* Given back only to hold the peak down. */
    uint64_t faded_at;
};

void retention_fade(struct retention *retention, uint64_t now_ms);
void retention_note_fresh(struct retention *retention, size_t bytes);

/* The most to keep after a free. */
size_t retention_budget(const struct retention *retention, size_t in_use, size_t peak_in_use);

/* The most that may be in use and kept together, after the heap has taken fresh pages. */
size_t retention_ceiling(const struct retention *retention, size_t peak_in_use);
