// Holm's correction for many comparisons.
#pragma once

#include <stddef.h>

// Replaces p-values by adjusted ones: those at or below a level are rejected together with no more
// than that chance of any false alarm. `family` is at least `count`; the rest count as p = 1.
void holm_adjust(double *p, size_t count, size_t family);
