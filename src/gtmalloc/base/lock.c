#include "base/lock.h"

#include "base/os.h"

/* A few microseconds: longer than a batch holds a lock, shorter than a sleep and a wake-up. */
enum { SPINS = 100 };
/* Longer than a system call. A holder that makes one after another has taken the lock again by the
 * time that a sleeper wakes, so only a spinner ever finds it free. */
enum { SPINS_AFTER_WAKING = 4000 };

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

static bool spin_for(struct lock *lock, int spins, uint32_t state_when_won) {
    while (spins--) {
        if (load_relaxed(&lock->state) == LOCK_FREE && lock_try(lock, state_when_won)) return true;
        relax();
    }
    return false;
}

void lock_wait(struct lock *lock) {
    if (lock_all_held || spin_for(lock, SPINS, LOCK_HELD)) return;
    /* Whoever wins here leaves LOCK_WANTED behind, since others may still be asleep. */
    while (atomic_exchange_explicit(&lock->state, LOCK_WANTED, memory_order_acquire) != LOCK_FREE) {
        os_wait(&lock->state, LOCK_WANTED, 0);
        if (spin_for(lock, SPINS_AFTER_WAKING, LOCK_WANTED)) return;
    }
}

void lock_wake(struct lock *lock) {
    os_wake(&lock->state, 1);
}
