/* Giving free memory back: on request, and when an allocation has failed. No lock may be held. */
#pragma once

#include "base/lock.h"

/* Gives back all but what running threads' caches hold. Returns whether there was any. */
bool reclaim_all(void);

/* Call after each failure to allocate `size`, counting attempts from 0. Returns whether something
 * has been done that makes another attempt worth while. */
bool reclaim_for_retry(size_t size, int attempt);

void reclaim_set_handler(void (*handler)(size_t size, void *context), void *context);
void reclaim_at_fork(enum fork_step step);
