/* All of the checker's locks, in the order that they are taken. They rank below the core's, so
 * nothing may allocate from the core, or free to it, while it holds one. */
#pragma once

#include "base/lock.h"

enum lock_name {
    QUARANTINE_LOCK,
    REPORT_LOCK,
    HEAPS_LOCK,
    STACKS_LOCK,
    MODULES_LOCK,
    RECORDS_LOCK,
    MAPPINGS_LOCK,
    LOCK_COUNT
};

void take_lock(enum lock_name name);
void drop_lock(enum lock_name name);
void take_all_locks(void);
void drop_all_locks(void);

/* True in a signal handler that has interrupted the checker's work under a lock. */
bool holds_a_lock(void);
