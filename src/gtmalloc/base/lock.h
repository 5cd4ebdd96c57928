/* A mutex that spins briefly, then sleeps on a futex. Zeroed memory is an unlocked one.
 *
 * Locks are taken in this order: the cache registry, a cache, the arena registry, an arena, the
 * direct table, the page pool, the metadata. The profile's lock is held alone, but for the
 * metadata's. The holder of an arena may try another's lock, but never waits for it.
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

static inline bool lock_try(struct lock *lock, uint32_t state_when_won) {
    uint32_t expected = LOCK_FREE;
    return atomic_compare_exchange_strong_explicit(&lock->state, &expected, state_when_won,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* A lone thread skips the atomics but keeps the state true: pthread_create publishes it. */
static inline bool lock_acquire_if_free(struct lock *lock) {
    if (!process_has_one_thread()) return lock_try(lock, LOCK_HELD) || lock_all_held;
    store_relaxed(&lock->state, LOCK_HELD);
    return true;
}

/* For the lock of one arena or one cache. */
static inline void lock_acquire_local(struct lock *lock) {
    if (unlikely(!lock_acquire_if_free(lock))) lock_wait(lock);
}

#ifdef GT_COUNT_LOCKS
extern EXPORT _Atomic unsigned long gt_shared_lock_count;
#endif

/* A benchmark's build counts how often the locks that the whole process shares are taken. */
static inline void lock_count_shared(void) {
#ifdef GT_COUNT_LOCKS
    atomic_fetch_add_explicit(&gt_shared_lock_count, 1, memory_order_relaxed);
#endif
}

static inline void lock_acquire(struct lock *lock) {
    lock_count_shared();
    lock_acquire_local(lock);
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
