/* What the workloads share. Each is a plain program that measures whichever malloc its process
 * has and prints one line for each figure: NAME VALUE UNIT. Smaller is better everywhere.
 *
 * Nothing here allocates behind the caller's back, so that a workload's heap holds its own blocks
 * alone. The first print_figure may: print only once the measuring is over.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

enum { KIB = 1 << 10, MIB = 1 << 20, CACHE_LINE = 64 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Says what could not be done, with errno's text, and exits with status 1. */
_Noreturn void fail(const char *what);

/* Says what is wrong with the arguments, and exits with status 2. */
_Noreturn void refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The argument called `name` as a number in [least, most]; refuses anything else. */
double number_argument(const char *name, const char *text, double least, double most);

/* The argument that multiplies a workload's work. */
double scale_argument(const char *text);

/* `count` times `scale`, and at least 1. */
long scaled(double count, double scale);

void print_figure(const char *name, double value, const char *unit);

/* Seconds on the monotonic clock. */
double now(void);

/* A field of a file in /proc that gives KiB, in MiB. */
double field_mib(const char *file, const char *field);

/* A field of /proc/self/status, such as "VmHWM:", in MiB. */
double status_mib(const char *field);

/* The process's resident memory, files aside, in MiB. Exact, since it walks the page tables. */
double resident_mib(void);

/* What the process has written and shares with no other, in MiB: the cost of a forked worker. */
double private_mib(void);

/* Zeroed, resident memory that does not come from malloc, and is never given back. */
void *outside_heap(size_t bytes);

/* Waits for `child`, and fails unless it exited with status 0. */
void reap(pid_t child);

pthread_t start_thread(void *(*work)(void *), void *argument);

/* Runs work(0) to work(count - 1), each in a thread of its own, and waits for all. */
void in_threads(int count, void (*work)(int index));

/* A number below `bound`, with no division: one would cost more than the malloc. */
static inline uint64_t draw(uint64_t *state, uint64_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 33) * bound >> 31;
}

/* A new block with every byte written. */
static inline void *filled(size_t size) {
    void *block = malloc(size);
    if (!block) fail("malloc");
    return memset(block, 1, size);
}

/* A new block with its first byte written. */
static inline void *touched(size_t size) {
    char *block = malloc(size);
    if (!block) fail("malloc");
    *block = 1;
    return block;
}

#endif
