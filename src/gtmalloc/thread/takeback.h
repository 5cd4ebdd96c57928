/* Bounding the sum of all threads' caches, by taking back those that are not in use. */
#pragma once

#include "thread/seat.h"

/* Adds a cache's growth to the sum. Its holder calls this from inside the gate. Returns whether the
 * holder should call takeback_idle once it has left. */
bool takeback_charge(struct cache *cache);

/* As takeback_charge, now and then: it also sees that a cache has shrunk. Returns whether it is
 * time to look for room in other caches. */
bool takeback_review(struct cache *cache);

/* Its holder calls this, with the seat locked, as it opens its gate. */
void takeback_note_return(struct seat *seat);

/* Takes an empty cache out of the sum. */
void takeback_credit(struct cache *cache);

/* Whether a cache may grow past its first size. */
bool takeback_has_room(void);

/* These are called from outside the caller's own gate, with no lock held. */

/* Empties the caches that have not been used since the last call. */
void takeback_idle(const struct cache *own);

/* As takeback_idle. During a rest it empties only the caches of threads that have ended. */
void takeback_for_room(const struct cache *own, bool have_any_ended);

/* As takeback_idle, if they hold enough to matter beside `out`, the small and medium bytes that all
 * arenas have handed out. */
void takeback_for_growth(const struct cache *own, size_t own_charge, size_t out);

/* Whether threads that seemed idle have lately turned out to be busy. */
bool takeback_is_resting(void);

/* Empties every other cache whose thread is not in the middle of a call. */
void takeback_all(const struct cache *own);

/* The sum: the most that all caches hold. */
size_t takeback_charged(void);
