#include "base/sort.h"

#include "base/random.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    if (count > 1) qsort(items, count, size, compare);
}

static int by_value(const void *one, const void *other) {
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

void sort_doubles(double *values, size_t count) {
    sort_items(values, count, sizeof *values, by_value);
}

// Moves the values below `bound` to the front, and returns their number. It has no branch to
// mispredict, which is most of what a selection among a few hundred values would cost.
static size_t gather_below(double *values, size_t count, double bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

double select_double(double *values, size_t count, size_t rank) {
    assert(rank < count);
    struct random random = {count};
    while (count > 1) {
        double pivot = values[random_below(&random, count)];
        size_t below = gather_below(values, count, pivot);
        if (below == 0) { // the pivot is the least, so its ties are split off instead
            below = gather_below(values, count, nextafter(pivot, INFINITY));
            if (rank < below || below == 0) return pivot;
        }
        size_t passed = rank < below ? 0 : below;
        count = passed ? count - below : below;
        values += passed;
        rank -= passed;
    }
    return *values;
}

double median_of(double *values, size_t count) {
    if (count == 0) return NAN;
    double upper = select_double(values, count, count / 2);
    if (count % 2) return upper;
    return select_double(values, count / 2, count / 2 - 1) / 2 + upper / 2;
}
