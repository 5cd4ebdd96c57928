#include "base/sort.h"

#include "base/random.h"

#include <math.h>
#include <stdlib.h>

void sort_items(void *items, size_t count, size_t size,
                int (*compare)(const void *, const void *)) {
    const char *item = items;
    for (size_t i = 1; i < count; i++, item += size) {
        if (compare(item, item + size) <= 0) continue;
        qsort(items, count, size, compare);
        return;
    }
}

// Splits [low, high] around a random value, so that no order of input is slow. Returns the end of
// the lower part; both parts have at least one value.
static size_t partition(double *values, size_t low, size_t high, struct random *random) {
    size_t chosen = low + random_below(random, high - low + 1);
    double pivot = values[chosen];
    values[chosen] = values[low];
    values[low] = pivot;
    for (;; low++, high--) {
        while (values[low] < pivot) low++;
        while (values[high] > pivot) high--;
        if (low >= high) return high;
        double swapped = values[low];
        values[low] = values[high];
        values[high] = swapped;
    }
}

static void insertion_sort(double *values, size_t count) {
    for (size_t i = 1; i < count; i++) {
        double value = values[i];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--) values[at] = values[at - 1];
        values[at] = value;
    }
}

// qsort's calls through a pointer would be most of the time taken by a million samples.
void sort_doubles(double *values, size_t count) {
    struct random random = {count};
    while (count > 16) {
        size_t lower = partition(values, 0, count - 1, &random) + 1;
        if (lower < count - lower) {
            sort_doubles(values, lower);
            values += lower;
            count -= lower;
        } else {
            sort_doubles(values + lower, count - lower);
            count = lower;
        }
    }
    insertion_sort(values, count);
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
