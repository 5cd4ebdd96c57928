// The median of one set of values, between the order statistics that the sign test gives.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Sorts the values. Returns false, and leaves the bounds alone, if they are too few for this level.
bool median_interval(double *values, size_t count, double alpha, double *low, double *high);
