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
extern HIDDEN THREAD_LOCAL size_t samples_countdown;

static inline bool samples_are_on(void) {
    return load_relaxed(&samples_interval) != 0;
}

/* Counts an allocation, unless it would end the gap. */
ALWAYS_INLINE bool samples_skip(size_t size) {
    if (unlikely(size >= samples_countdown)) return false;
    samples_countdown -= size;
    return true;
}

/* Counts an allocation, and says whether to sample it. */
bool samples_are_due(size_t size);

/* `block` is a medium or large one. `heap` is NULL for the process's. */
void samples_record(const void *block, size_t size, const void *heap);
/* Does nothing for a block that was not sampled. */
void samples_forget(const void *block);
void samples_forget_heap(const void *heap);

/* Visits every sample with the lock held. */
void samples_for_each(void (*visit)(const struct sample *sample, void *context), void *context);

void samples_at_fork(enum fork_step step);
