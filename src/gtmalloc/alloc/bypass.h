/* A way round the locks, for calls that come while another thread holds them all for a fork.
 *
 * musl's fork takes locks of its own after our handler has taken ours, and their holder may be in
 * malloc. So no such call may wait for a fork to end. After a short wait it takes the bypass: a new
 * block is a mapping of its own, and a free is left to the forking thread. glibc has one such lock,
 * which our handler takes first, so it needs none of this.
 */
#pragma once

#include "base/lock.h"

#include <limits.h> /* For __GLIBC__. */

#ifdef __GLIBC__
enum { BYPASS_IS_NEEDED = false };
#else
enum { BYPASS_IS_NEEDED = true };
#endif

bool bypass_count_call(void);
void bypass_uncount_call(void);

/* These two go round each call that may lock, and they nest. The first returns whether the call
 * must take the bypass. Nothing that a lock guards can change until such a call ends. */
static inline bool bypass_begin_call(void) {
    return BYPASS_IS_NEEDED && bypass_count_call();
}

static inline void bypass_end_call(void) {
    if (BYPASS_IS_NEEDED) bypass_uncount_call();
}

/* Zeros, or NULL. */
void *bypass_alloc(size_t size, size_t alignment);
void bypass_free_later(void *block);

/* For a pointer that is in no arena: its usable size if bypass_alloc made it, and otherwise 0. */
size_t bypass_usable_size(const void *block);
void bypass_unmap(void *block);

/* The forking thread's steps, in order. It has the locks from the second to the fourth, which
 * it repeats until that returns NULL. */
void bypass_hold_calls(void);
void bypass_open(void);
void bypass_close(bool is_child);
void *bypass_next_to_free(void);
void bypass_resume_calls(void);
