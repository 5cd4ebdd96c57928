/* One thread's or one worker's share of a phase. */
#ifndef JOB_H
#define JOB_H

#include "recipe.h"

struct job {
    const struct phase *phase;
    uint64_t state;
    void **slots; /* each stream's live blocks, one stream after another */
};

size_t slots_for_job(const struct phase *phase);

/* Jobs that share a barrier meet at it several times, the last time at their end. It may be NULL.
 */
void job_allocate(struct job *job, pthread_barrier_t *in_step);

/* Leaves the survivors in their slots, and the other slots null. */
void job_free(const struct job *job);

#endif
