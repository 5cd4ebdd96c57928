#include "stats/looks.h"

#include <math.h>

static size_t first_look(size_t comparisons) {
    return least_pairs(FALSE_ALARM_RATE / 2 / (double)(comparisons ? comparisons : 1));
}

size_t look_after(size_t comparisons, size_t rounds) {
    size_t look = first_look(comparisons);
    while (look <= rounds) look *= 2;
    return look;
}

double look_alpha(size_t comparisons, size_t rounds) {
    size_t look = first_look(comparisons);
    if (rounds < look) return FALSE_ALARM_RATE;
    double alpha = FALSE_ALARM_RATE / 2;
    for (; look < rounds; look *= 2) alpha /= 2;
    return alpha;
}

// Of the 2^n ways to sign n differences, two are as one-sided as can be.
size_t least_pairs(double alpha) {
    size_t pairs = 1;
    while (ldexp(2, -(int)pairs) > alpha) pairs++;
    return pairs;
}

// Of the C(2n, n) ways to deal 2n samples to the sides, two separate them wholly.
size_t least_per_side(double alpha) {
    size_t side = 1;
    for (double ways = 2; 2 / ways > alpha; side++)
        ways *= 2 * (2 * (double)side + 1) / ((double)side + 1);
    return side;
}
