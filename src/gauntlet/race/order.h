// The order of the variants in each round.
//
// Rounds come in blocks of as many as there are variants. A block is a Williams square with its
// rows and names shuffled: each variant takes each place once and, if their number is even, follows
// each other one once. So neither drift nor a neighbour's leftovers favour any.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Fills order[0, count). It depends on the seed and the round alone.
void order_of_round(uint64_t seed, size_t round, size_t *order, size_t count);
