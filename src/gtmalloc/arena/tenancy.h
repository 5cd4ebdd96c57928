/* Which arena a thread allocates from.
 *
 * A thread is a tenant from its first need until its cache is taken back. It gets an empty arena if
 * there is one, so threads that run side by side share no lock and no cache line, while threads
 * that take turns pass a few arenas on. There are at most eight for each processor.
 */
#pragma once

#include "arena/giving.h"

struct arena *tenancy_start(void);
/* Sets *home to NULL, which it may already be. */
void tenancy_end(struct arena **home);

/* The arenas that threads use, from 0 up to the count. One that is still being made is NULL. */
size_t tenancy_count(void);
struct arena *tenancy_arena(size_t index);

/* Locks and returns the thread's arena. `home` is where the thread keeps it. */
static inline struct arena *tenancy_lock(struct arena **home) {
    if (unlikely(!*home)) *home = tenancy_start();
    struct arena *arena = *home;
    arena_lock(arena);
    arena->is_active = true;
    give_inbox_if_any(arena);
    return arena;
}
