/* Giving free memory back: on request, as the heap grows, and when an allocation has failed. No
 * lock may be held. */
#pragma once

#include "pages/pages.h"

/* Gives back all that is free, unless that is little and was needed again after the last call.
 * Returns whether it gave any. */
bool reclaim_all(void);

void reclaim_for_growth(void);
void reclaim_debt(void);

/* To be called after a slow allocation: the heap may have grown, while memory lies idle. */
static inline void reclaim_if_grown(void) {
    if (unlikely(load_relaxed(&page_hints.growth))) reclaim_for_growth();
    if (unlikely(load_relaxed(&page_hints.has_debt))) reclaim_debt();
}

/* Call after each failure to allocate `size`, counting attempts from 0. Returns whether something
 * has been done that makes another attempt worth while. */
bool reclaim_for_retry(size_t size, int attempt);

void reclaim_set_handler(void (*handler)(size_t size, void *context), void *context);
void reclaim_at_fork(enum fork_step step);
