#include "check/base/locks.h"

#include "base/checker.h"

static struct { _Alignas(CACHE_LINE) struct lock lock; } locks[LOCK_COUNT];

static THREAD_LOCAL volatile unsigned held;

void take_lock(enum lock_name name) {
    held++;
    lock_acquire(&locks[name].lock);
}

void drop_lock(enum lock_name name) {
    lock_release(&locks[name].lock);
    held--;
}

void take_all_locks(void) {
    for (enum lock_name name = 0; name < LOCK_COUNT; name++) take_lock(name);
}

void drop_all_locks(void) {
    for (enum lock_name name = 0; name < LOCK_COUNT; name++) drop_lock(name);
}

bool holds_a_lock(void) {
    return held;
}

void checker_at_fork(enum fork_step step) {
    if (step == BEFORE_FORK)
        take_all_locks();
    else
        drop_all_locks();
}
