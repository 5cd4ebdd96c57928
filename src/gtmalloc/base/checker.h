/* What the core tells the heap checker. libgtmalloc-check.so defines these functions; libgtmalloc
 * takes the empty ones of no_checker.c. */
#pragma once

#include "base/lock.h"

/* These surround each system call that changes the address space, so that the search for leaks can
 * leave the allocator's memory out. A range that starts at NULL is empty. */
void checker_before_mapping(void);
void checker_after_mapping(char *removed, size_t removed_bytes, char *added, size_t added_bytes);

/* The checker's locks are taken after all of the core's. */
void checker_at_fork(enum fork_step step);

/* A signal is about to end the process. False if it has interrupted the checker under a lock. */
bool checker_at_signal(void);

/* The limit handler's context: the core keeps no other pointer of the program's. */
void checker_note_context(void *context);
