// Seeded noise, and cmocka with the headers that it needs first.
#pragma once

#include "base/alloc.h"
#include "base/random.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        if (!(fabs((value) - (expected)) <= (tolerance)))                                          \
            fail_msg("%s is %.12g, not %.12g", #value, (double)(value), (double)(expected));       \
    } while (0)

enum noise { NOISE_NORMAL, NOISE_UNIFORM, NOISE_SKEWED, NOISE_KINDS };

// Of about unit spread. The skewed kind has a long slow tail, as real timings do.
static inline double noise(struct random *random, enum noise kind) {
    double unit = 1 - random_unit(random);
    if (kind == NOISE_UNIFORM) return (unit - 0.5) * sqrt(12);
    if (kind == NOISE_SKEWED) return -log(unit);
    return sqrt(-2 * log(unit)) * cos(2 * M_PI * random_unit(random));
}
