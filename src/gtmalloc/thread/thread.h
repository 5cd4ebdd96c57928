/* Which thread has which cache, from its first call to its end.
 *
 * A thread starts with no cache and takes its blocks straight from the first arena, so a light one
 * costs next to nothing. A busy one gets a seat. When it ends the seat is parked for the next
 * thread, and whatever it allocates after that comes from the first arena again.
 */
#pragma once

#include "thread/takeback.h"

/* Stands in for a cache: every stack is both empty and full, and its gate is never open. */
extern HIDDEN const struct cache no_cache;

extern HIDDEN THREAD_LOCAL struct this_thread {
    struct gate *gate;
    struct cache *cache;
} this_thread;

static inline bool thread_has_cache(void) {
    return this_thread.cache != &no_cache;
}

/* Counts a call by a thread that has no cache, and returns whether it has one now. */
bool thread_earn_cache(bool allocating);

void thread_open_gate(void);

/* For a thread that has a cache: it may use it from this call to thread_leave_cache. Nothing in
 * between may allocate. */
ALWAYS_INLINE struct cache *thread_enter_cache(void) {
    gate_enter(this_thread.gate);
    if (unlikely(!gate_is_open(this_thread.gate))) thread_open_gate();
    return this_thread.cache;
}

void thread_charge_and_leave(struct cache *cache);

ALWAYS_INLINE void thread_leave_cache(struct cache *cache) {
    if (unlikely(cache_footprint(cache) > cache->charged))
        thread_charge_and_leave(cache);
    else
        gate_leave(cache->gate);
}

/* Sends every small allocation of every thread through the slow path from now on. */
void thread_watch_allocations(void);

/* Gives back the blocks in every cache, but for those of threads that are in the middle of a call.
 */
void thread_flush_caches(void);

/* Gives back this thread's large blocks. */
void thread_flush_large(void);

/* Gives back this thread's blocks of sizes that it no longer asks for. */
void thread_flush_stale(void);

/* Gives back the caches of idle threads: see takeback_for_growth. */
void thread_flush_idle(size_t out);

/* The most that all caches hold. */
size_t thread_cached_bytes(void);

/* Calls `visit` on every cache, in use or parked, with the registry locked. */
void thread_for_each_cache(void (*visit)(struct cache *cache, void *context), void *context);

/* Makes the key whose destructor sees a thread end. Early, since high keys allocate. */
void thread_prepare(void);

void thread_at_fork(enum fork_step step);
/* In the child, before the locks are released. */
void thread_forget_others(void);
