/* A mutex that spins briefly, then sleeps on a futex. Zeroed memory is an unlocked one.
 *
 * Locks are taken in this order: the cache registry, the arena registry, an arena, the direct
 * table, the page pool, the metadata. A second arena is only ever tried. The profile's lock is
 * held alone, but for the metadata's.
 */
#pragma once

#include "base/common.h"

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define process_has_one_thread() (__libc_single_threaded != 0)
#else
#define process_has_one_thread() false
#endif

enum { LOCK_FREE, LOCK_HELD, LOCK_WANTED };

/* Each change to LOCK_FREE is a release, which pairs with the acquire of the next change from it.
 */
struct lock {
    _Atomic uint32_t state;
};

/* Set while this thread holds every lock for a fork. Other libraries' fork handlers may allocate
 * then, so its own lock calls do nothing. */
extern HIDDEN THREAD_LOCAL bool lock_all_held;

void lock_wait(struct lock *lock);
void lock_wake(struct lock *lock);

static inline bool lock_try(struct lock *lock) {
    uint32_t expected = LOCK_FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, LOCK_HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* A lone thread skips the atomics but keeps the state true: pthread_create publishes it. */
static inline void lock_acquire(struct lock *lock) {
    if (process_has_one_thread())
        store_relaxed(&lock->state, LOCK_HELD);
    else if (unlikely(!lock_try(lock)))
        lock_wait(lock);
}

static inline void lock_release(struct lock *lock) {
    if (unlikely(lock_all_held)) return;
    if (process_has_one_thread())
        store_relaxed(&lock->state, LOCK_FREE);
    else if (unlikely(atomic_exchange_explicit(&lock->state, LOCK_FREE, memory_order_release) ==
                      LOCK_WANTED))
        lock_wake(lock);
}

enum fork_step { BEFORE_FORK, AFTER_FORK };

static inline void lock_at_fork(struct lock *lock, enum fork_step step) {
    if (step == BEFORE_FORK)
        lock_acquire(lock);
    else
        lock_release(lock);
}
