/* Which thread has which cache, from its first call to its end.
 *
 * A thread starts with no cache and takes its blocks from the shared arena, so a light one costs
 * next to nothing. A busy one gets a cache and an arena. When it ends they are parked whole for the
 * next thread, and whatever it allocates after that comes from the shared arena again.
 */
#pragma once

#include "thread/cache.h"

/* Stands in for a cache: every stack is both empty and full. */
extern HIDDEN const struct cache no_cache;

extern HIDDEN THREAD_LOCAL struct cache *thread_cache;

static inline bool thread_has_cache(void) {
    return thread_cache != &no_cache;
}

/* Counts a call by a thread that has no cache, and returns whether it has one now. */
bool thread_earn_cache(bool allocating);

/* Sends every small allocation of every thread through the slow path from now on. */
void thread_watch_allocations(void);

/* Gives back the blocks in this thread's cache and in the parked ones. */
void thread_flush_idle_caches(void);

/* Calls `visit` on every cache, in use or parked, with the registry locked. */
void thread_for_each_cache(void (*visit)(struct cache *cache, void *context), void *context);

/* Makes the key whose destructor sees a thread end. Early, since high keys allocate. */
void thread_prepare(void);

void thread_at_fork(enum fork_step step);
/* In the child, before the locks are released. */
void thread_forget_others(void);
