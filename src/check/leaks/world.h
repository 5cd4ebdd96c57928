/* Stopping the other threads, so that no pointer moves during the search, and those in registers
 * are on their stacks. They never run again. */
#pragma once

#include "base/common.h"

struct stopped_thread {
    const struct stopped_thread *next;
    long id;
    char *stack_pointer; /* What is below it is dead. */
    char *descriptor;    /* Its pthread_t, which glibc keeps at the top of its stack. */
};

/* False if some thread could not be stopped. None is stopped inside one of our locks, but any may
 * hold one of the core's or libc's: after this, nothing may allocate. */
bool world_stop(void);

/* The first of them, or NULL. */
const struct stopped_thread *world_stopped_threads(void);
