#include "base/lock.h"

#include "base/os.h"

/* A few microseconds: longer than a batch holds a lock, shorter than a sleep and a wake-up. */
enum { SPINS = 100 };

THREAD_LOCAL bool lock_all_held;

#ifdef GT_COUNT_LOCKS
_Atomic unsigned long gt_shared_lock_count;
#endif

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

void lock_wait(struct lock *lock) {
    if (lock_all_held) return;
    for (int spin = 0; spin < SPINS; spin++) {
        relax();
        if (load_relaxed(&lock->state) == LOCK_FREE && lock_try(lock)) return;
    }
    /* Whoever wins here leaves LOCK_WANTED behind, since others may still be asleep. */
    while (atomic_exchange_explicit(&lock->state, LOCK_WANTED, memory_order_acquire) != LOCK_FREE)
        os_wait(&lock->state, LOCK_WANTED, 0);
}

void lock_wake(struct lock *lock) {
    os_wake(&lock->state, 1);
}
