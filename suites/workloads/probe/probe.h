/* The probes, each of which measures one behaviour of malloc and returns one figure. main.c says
 * what each figure is. */
#ifndef PROBE_H
#define PROBE_H

#include "workload.h"

#include <stdbool.h>

/* Multiplies the work. */
extern double scale;

/* What was resident before the probe began, in MiB, with the tables made since. */
extern double resident_at_start;

/* Whether resident() adds stranded_mib(), and so gives what a cgroup would be charged. */
extern bool counts_stranded;

/* Resident MiB that the probe has added. */
double resident(void);

/* A table of null pointers that is resident from the start and no part of the measurement. */
void **table(size_t count);

/* The MiB of huge pages that the kernel holds for this process beyond what is resident. Needs root.
 */
double stranded_mib(void);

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

/* reuse.c: more times */
double batch_small(void);
double batch_medium(void);
double temporaries(void);
double swap_medium(void);
double large_pairs(void);
double huge_scratch(void);
double trim_often(void);
double columns(void);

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
