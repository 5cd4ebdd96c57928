// When a race may look at its verdicts and stop, without raising its false alarms above 5%.
//
// With m comparisons the first look comes after log2(80m) rounds, the fewest that can reach its
// level, and each later one after twice as many. Each look spends half of what is left of the 5%.
#pragma once

#include <stddef.h>

#define FALSE_ALARM_RATE 0.05

// The number of rounds at the first look after `rounds`; give 0 for the very first.
size_t look_after(size_t comparisons, size_t rounds);

// The level of a look after `rounds`. A race that ends between two looks takes the place of the
// later one; a race that ends before the first has not looked yet, and keeps the whole 5%.
double look_alpha(size_t comparisons, size_t rounds);

// The fewest paired rounds, and the fewest unpaired samples a side, that can ever reach `alpha`.
size_t least_pairs(double alpha);
size_t least_per_side(double alpha);
