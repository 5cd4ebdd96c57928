/* The memory outside the heap that may point into it: data, thread-local storage, the live part of
 * each stack, and whatever the program has mapped for itself. */
#pragma once

#include "check/leaks/scan.h"
#include "check/leaks/world.h"

/* `threads` lists all that are alive, the caller included. In a child of fork, pass `is_forked`:
 * the stacks of the threads that it lost then count. False if the mappings cannot be listed. */
bool roots_scan(const struct stopped_thread *threads, bool is_forked, struct scanner scanner);
