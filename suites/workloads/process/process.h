/* The process benchmarks. Each returns the seconds that one operation takes; main.c says what the
 * operation is. Every call's result and every child's status is checked. */
#ifndef PROCESS_H
#define PROCESS_H

#include "workload.h"

/* Multiplies the length of a batch. */
extern double scale;

/* Seconds for one call of `operation`: the median of several batches of calls. */
double time_operation(void (*operation)(void));

/* calls.c */
double null_call(void);
double null_io(void);
double stat_file(void);
double open_close(void);
double select_tcp(void);
double signal_install(void);
double signal_handle(void);

/* children.c */
double fork_process(void);
double exec_process(void);
double shell_process(void);

#endif
