/* Whether an arena's next fresh region will be filled, judging by those that it took before.
 * All of this needs the arena's lock. */
#pragma once

#include "pages/runs.h"

enum { AGING_REGIONS = 4 };

/* Zeros are the state before any region. */
struct region_forecast {
    int trust;           /* Above 0, fresh memory is expected to be filled. */
    struct range newest; /* The last fresh memory, until it is judged. */
    size_t wide_bytes;   /* Of the blocks handed out since, those that could skip a page. */
    struct range aging[AGING_REGIONS]; /* Earlier regions, oldest first, to be judged again. */
    size_t bytes_since_aging;          /* Of the regions after the last of those. */
    unsigned aged_percent;             /* A running mean of how filled they then were; or 0. */
};

/* Shorter blocks put a header in nearly every page, which touches it whatever the program does. */
#define WIDE_FROM (SMALL_PAGE + SMALL_PAGE / 8)

static inline bool region_forecast_is_unproven(const struct region_forecast *forecast) {
    return forecast->trust <= 0;
}

/* Judges the newest region, before another is taken. */
void region_forecast_update(struct region_forecast *forecast);

static inline void region_forecast_note_fresh(struct region_forecast *forecast,
                                              struct range region) {
    forecast->newest = region;
    forecast->wide_bytes = 0;
}

/* A block of `size` has gained `bytes`. */
static inline void region_forecast_note_block(struct region_forecast *forecast, size_t size,
                                              size_t bytes) {
    if (size >= WIDE_FROM) forecast->wide_bytes += bytes;
}
