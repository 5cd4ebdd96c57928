#include "process.h"

enum { BATCHES = 11 };
static const double batch_seconds = 0.01;

double scale = 1;

static double time_batch(void (*operation)(void), long calls) {
    double start = now();
    for (long i = 0; i < calls; i++) operation();
    return now() - start;
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double time_operation(void (*operation)(void)) {
    /* The first call may be far slower than the rest, and must not set the size of a batch. */
    operation();
    long calls = 1;
    while (time_batch(operation, calls) < batch_seconds * scale) calls *= 2;

    double batches[BATCHES];
    for (int i = 0; i < BATCHES; i++) batches[i] = time_batch(operation, calls);
    qsort(batches, BATCHES, sizeof *batches, by_value);
    return batches[BATCHES / 2] / (double)calls;
}
