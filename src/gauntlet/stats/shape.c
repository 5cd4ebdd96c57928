// The thresholds are set so that fewer than one series in a hundred with a single mode trips them,
// whether its noise is normal, uniform or skewed (tests/stats/test_shape.c).
#include "stats/shape.h"

#include "base/alloc.h"
#include "base/sort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double *sorted_copy(const double *values, size_t count) {
    double *copy = xcalloc(count, sizeof *copy);
    memcpy(copy, values, count * sizeof *copy);
    sort_doubles(copy, count);
    return copy;
}

bool shape_slow_start(const double *values, size_t count, double *factor) {
    if (count < 5) return false;
    double *rest = sorted_copy(values + 1, count - 1);
    double median = rest[(count - 1) / 2], slowest = rest[count - 2], range = slowest - rest[0];
    free(rest);
    *factor = values[0] / median;
    return *factor > 1.25 && values[0] > slowest + 2 * range;
}

// The size of the lower group in the split that leaves least variance within the two (Otsu).
static size_t best_split(const double *sorted, size_t count) {
    double total = 0, lower = 0, best = -1;
    for (size_t i = 0; i < count; i++) total += sorted[i];
    size_t split = 1;
    for (size_t i = 1; i < count; i++) {
        lower += sorted[i - 1];
        double below = (double)i, above = (double)(count - i);
        double gap = (total - lower) / above - lower / below;
        if (below * above * gap * gap <= best) continue;
        best = below * above * gap * gap;
        split = i;
    }
    return split;
}

static double variance_of(const double *values, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++) squares += (values[i] - mean) * (values[i] - mean);
    return squares / (double)(count - 1);
}

bool shape_two_modes(const double *values, size_t count, struct modes *modes) {
    if (count < 12) return false;
    double *sorted = sorted_copy(values, count);
    // A few stray slow runs would otherwise be taken for the upper group.
    size_t kept = count - count / 16, split = best_split(sorted, kept);
    size_t fewer = split < kept - split ? split : kept - split;
    bool found = fewer >= 4 && fewer * 6 >= kept;
    if (found) {
        *modes = (struct modes){sorted[split / 2], sorted[(split + kept) / 2],
                                (double)(count - split) / (double)count};
        double spread =
            sqrt((variance_of(sorted, split) + variance_of(sorted + split, kept - split)) / 2);
        // Halves of one uniform group lie 3.5 deviations apart, and more by chance in few runs.
        double needed = 4.5 + 40 / (double)count;
        found = modes->high > modes->low * 1.05 && modes->high - modes->low > needed * spread;
    }
    free(sorted);
    return found;
}
