/* The live samples of the heap profile: which allocations to sample, and their call stacks.
 *
 * The gaps between samples are drawn from an exponential distribution over bytes allocated, which
 * is what pprof assumes when it scales a heap_v2 profile up.
 */
#pragma once

#include "base/lock.h"

enum { SAMPLE_FRAMES = 60 };

struct sample {
    struct sample *next;
    const void *block, *heap;
    size_t size;
    void *frames[SAMPLE_FRAMES]; /* Return addresses; NULL ends a shorter stack. */
};

/* The mean gap in bytes; 0 while the profile is off. A setting: it orders nothing. */
extern HIDDEN _Atomic size_t samples_interval;
/* What is left of this thread's gap. Below 0, a sample is due. */
extern HIDDEN THREAD_LOCAL ptrdiff_t samples_countdown;

static inline bool samples_are_on(void) {
    return load_relaxed(&samples_interval) != 0;
}

/* Counts a small allocation. False if that ends the gap, or if the thread has drawn none yet. */
ALWAYS_INLINE bool samples_count(size_t size) {
    return (samples_countdown -= (ptrdiff_t)size) >= 0;
}

/* Counts a small allocation, unless that would end the gap. */
ALWAYS_INLINE bool samples_skip(size_t size) {
    return (ptrdiff_t)size <= samples_countdown && samples_count(size);
}

/* Whether to sample an allocation: one that has been counted, and one that has not. */
bool samples_were_due(size_t size);
bool samples_are_due(size_t size);

/* `block` is a medium or large one. `heap` is NULL for the process's. */
void samples_record(const void *block, size_t size, const void *heap);
/* Does nothing for a block that was not sampled. */
void samples_forget(const void *block);
void samples_forget_heap(const void *heap);

void samples_lock(void);
bool samples_try_lock(void);
void samples_unlock(void);

/* Needs the lock. */
void samples_for_each(void (*visit)(const struct sample *sample, void *context), void *context);

void samples_at_fork(enum fork_step step);
