/* The threaded workloads. Each does the same amount of work with any number of threads, so a
 * figure halves when two cores share it perfectly. main.c says what each figure is. */
#ifndef THREADS_H
#define THREADS_H

#include "workload.h"

/* Set before a workload begins. */
extern int thread_count;
extern double scale;

/* One thread's part of `total` times the scale, and at least 1. */
static inline long share_of(double total) {
    return scaled(total / thread_count, scale);
}

/* A thread's first random state: distinct for each, and the same in every run. */
static inline uint64_t seed_for(long index) {
    return 0x9e3779b97f4a7c15U * (uint64_t)(index + 1);
}

/* A size from `least` up to `least << doublings`, each doubling as likely as the next. */
static inline size_t draw_size(uint64_t *state, size_t least, int doublings) {
    size_t floor = least << draw(state, doublings);
    return floor + draw(state, floor);
}

/* Frees one of `count` slots, and fills it with a new block of `size` bytes. */
static inline void replace_one(void **slots, size_t count, size_t size, uint64_t *state) {
    void **slot = &slots[draw(state, count)];
    free(*slot);
    *slot = touched(size);
}

/* These return nanoseconds for one operation. */
double server(void);
double producer_consumer(void);
double exchange(void);
double own_blocks(void);
double false_sharing(void);

/* These print several figures. */
void latency(void);
void creep(void);

#endif
