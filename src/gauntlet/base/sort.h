// Order among finite numbers.
#pragma once

#include <stddef.h>

void sort_doubles(double *values, size_t count);

// The value that would be at `rank` (from 0) after sorting, in linear time. Reorders the values, so
// that none before that place is larger and none after it smaller.
double select_double(double *values, size_t count, size_t rank);

// Reorders the values. NAN if there are none.
double median_of(double *values, size_t count);
