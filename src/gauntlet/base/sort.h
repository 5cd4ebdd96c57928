// Sorting and selection. Numbers must be finite.
#pragma once

#include <stddef.h>

// As qsort, but `items` may be NULL if there are none.
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

void sort_doubles(double *values, size_t count);

// The value that would be at `rank` (from 0) after sorting, in linear time. Reorders the values, so
// that none before that place is larger and none after it smaller.
double select_double(double *values, size_t count, size_t rank);

// Reorders the values. NAN if there are none.
double median_of(double *values, size_t count);
