// Order statistics of all sums row[i] + column[j], without listing them: a million samples have
// 10^11 or more.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sums {
    const double *rows, *columns; // each sorted, and not empty
    size_t row_count, column_count;
    bool triangular; // only j >= i; the two counts are then equal
};

uint64_t sums_count(const struct sums *sums);

// The sum at `rank` (from 0) in sorted order. Takes a few passes over the rows and columns.
double sums_select(const struct sums *sums, uint64_t rank);
