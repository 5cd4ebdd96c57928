/* The pool's address space: growing it and giving it back.
 *
 * It grows upwards in small steps from an address far from other mappings, so that the pool is
 * mostly one range and reserves little: `ulimit -v` and mlockall count what is reserved.
 * Every function needs the page pool's lock. Those that are given it drop it round system calls.
 */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

size_t space_mapped(void);

/* Maps more, so that the clean set has room for `bytes` at `alignment`. */
bool space_grow(size_t bytes, size_t alignment, struct lock *pool_lock);

/* Maps at least `bytes` more at `end`, if the pool ends there. */
bool space_extend(char *end, size_t bytes, struct lock *pool_lock);

/* Whether these addresses would be used again after they were unmapped. If not, they should stay
 * mapped unless addresses are short: new ones cost room in the map and in the kernel's tables. */
bool space_can_track_hole(struct range run);

/* Unmaps a free run, as far as it is whole pages. Returns whether that was any of it. */
bool space_shrink(enum run_state state, struct range run, struct lock *pool_lock);

/* Unmaps the ends of another mapping, and returns the whole units between, ready to join the pool.
 * An empty result leaves the mapping as it was. This one needs no lock. */
struct range space_trim_to_units(char *start, size_t bytes);

/* Enter units that have joined the pool, and strike off those that mremap has moved out of it. */
void space_adopt(struct range units);
void space_forget(struct range units);

/* In place of space_forget: maps fresh units in the hole, if nothing else has taken it. */
void space_refill(struct range units, struct lock *pool_lock);
