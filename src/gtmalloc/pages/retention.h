/* How much freed memory to keep resident. Pure policy: the page pool reports what happens, and
 * asks. A page costs little to keep and much to fault in again, so the limits start low and rise
 * only for a program that proves to need its memory back. What it learns fades with time. */
#pragma once

#include "base/common.h"

/* No budget is lower. */
#define RETENTION_LEAST (512 * KIB)

struct retention {
    size_t released;      /* Given back lately, and not yet needed again. */
    size_t regret;        /* Given back, then needed again. */
    size_t filled_regret; /* The part of that which was needed for memory known to be filled. */
    size_t squeezed;      /* Given back only to hold the peak down. */
    size_t arrays_freed;
    size_t peak_filled; /* The most in use, of the memory known to be filled. */
    uint64_t faded_at;
};

void retention_fade(struct retention *retention, uint64_t now_ms);
void retention_note_fresh(struct retention *retention, size_t bytes, bool will_be_filled);
void retention_note_freed_block(struct retention *retention, size_t bytes);

/* Fresh pages were taken below the peak, though as many lay cached in shorter runs. */
void retention_note_misfit(struct retention *retention, size_t bytes);

/* The most to keep after a free. `filled` is the memory in use that is known to be resident, and
 * `unproven` is the rest. */
size_t retention_budget(const struct retention *retention, size_t filled, size_t unproven);

/* How far cached pages may raise the peak, once the heap has taken fresh ones. */
size_t retention_slack(const struct retention *retention);
