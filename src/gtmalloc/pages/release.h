/* Giving the pool's free runs back to the kernel. Each function needs the page pool's lock, and
 * drops it round system calls, while the units concerned belong to no set. */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

struct release_order {
    size_t keep;       /* Dirty bytes that may stay. */
    size_t may_owe;    /* How many more may stay for now, once the instalment is spent. */
    size_t unmap_from; /* A clean run that reaches this length is unmapped too. */
    size_t refusals;   /* How many failed calls to put up with, in the search for locked pages. */
};

struct release {
    size_t bytes;
    bool is_cut_short; /* By the instalment, and not by the kernel's refusal. */
};

/* Makes dirty runs clean, the longest first. */
struct release release_dirty(struct release_order order, struct lock *pool_lock);

/* Unmaps the free runs of at least `least` bytes, longest first. Unless it `must`, it stops at one
 * whose addresses would be lost. */
void release_addresses(enum run_state state, size_t least, bool must, struct lock *pool_lock);
