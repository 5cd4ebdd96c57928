/* Bounding the sum of all threads' caches, by taking back those that are not in use. */
#pragma once

#include "thread/seat.h"

/* Adds a cache's growth to the sum. Its holder calls this from inside the gate. Returns whether the
 * holder should call takeback_idle once it has left. */
bool takeback_charge(struct cache *cache);

/* Takes an empty cache out of the sum. */
void takeback_credit(struct cache *cache);

/* These are called from outside the caller's own gate, with no lock held. */

/* Empties the caches that have not been used since the last call. */
void takeback_idle(const struct cache *own);

/* Empties every other cache whose thread is not in the middle of a call. */
void takeback_all(const struct cache *own);

/* The sum: the most that all caches hold. */
size_t takeback_charged(void);
