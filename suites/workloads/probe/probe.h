/* The probes, each of which measures one behaviour of malloc and returns one figure. main.c says
 * what each figure is. */
#ifndef PROBE_H
#define PROBE_H

#include "workload.h"

/* Multiplies the work. */
extern double scale;

/* What was resident before the probe began, in MiB, with the tables made since. */
extern double resident_at_start;

/* Resident MiB that the probe has added. */
double resident(void);

/* A table of null pointers that is resident from the start and no part of the measurement. */
void **table(size_t count);

/* speed.c */
double pair(void);
double churn_small(void);
double churn_medium(void);
double churn_large(void);
double first_touch(void);
double relay(void);
double short_threads(void);
double grow(void);
double fork_big(void);
double start_up(void);

/* fit.c: what live blocks cost */
double fit_small(void);
double fit_medium(void);
double fit_4368(void);
double grow_peak(void);
double zeroed(void);
double sparse(void);
double per_thread(void);
double footprint(void);
double address_space(void);

/* release.c: what becomes of freed memory */
double phases(void);
double idle(void);
double idle_again(void);
double idle_sparse(void);
double idle_threads(void);

#endif
