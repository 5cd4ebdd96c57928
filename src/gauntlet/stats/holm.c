#include "stats/holm.h"

#include "base/alloc.h"
#include "base/sort.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static int by_value(const void *a, const void *b) {
    double x = **(double *const *)a, y = **(double *const *)b;
    return (x > y) - (x < y);
}

void holm_adjust(double *p, size_t count, size_t family) {
    assert(family >= count);
    double **order = xcalloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++) order[i] = &p[i];
    sort_items(order, count, sizeof *order, by_value);
    double adjusted = 0;
    for (size_t i = 0; i < count; i++) {
        adjusted = fmax(adjusted, fmin(*order[i] * (double)(family - i), 1));
        *order[i] = adjusted;
    }
    free(order);
}
