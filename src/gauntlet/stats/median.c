#include "stats/median.h"

#include "base/sort.h"

#include <math.h>

// The chance of exactly `heads` in so many tosses.
static double binomial(size_t tosses, size_t heads) {
    double n = (double)tosses, k = (double)heads;
    return exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
}

bool median_interval(double *values, size_t count, double alpha, double *low, double *high) {
    size_t depth = 0;
    double tail = binomial(count, 0);
    while (2 * tail <= alpha) tail += binomial(count, ++depth);
    if (depth == 0) return false;
    sort_doubles(values, count);
    *low = values[depth - 1];
    *high = values[count - depth];
    return true;
}
