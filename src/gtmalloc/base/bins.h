/* Lists segregated by size, with bitmaps that find the next non-empty one in constant time.
 *
 * Sizes below 16 have a bin each; above that, each doubling is a row of 16 bins, so the sizes in
 * one bin differ by at most 1/16. The caller chooses the unit of size.
 */
#pragma once

#include "base/list.h"

enum {
    BIN_COLUMN_BITS = 4,
    BIN_COLUMNS = 1 << BIN_COLUMN_BITS,
    BIN_ROWS = 32 - BIN_COLUMN_BITS + 1,
    BIN_COUNT = BIN_ROWS * BIN_COLUMNS,
    BIN_NONE = BIN_COUNT,
};

struct bins {
    struct link **lists; /* One for each bin up to that of the largest size ever inserted. */
    uint32_t rows;       /* Bit r: columns[r] is not 0. */
    uint16_t columns[BIN_ROWS + 1];
};

static inline unsigned bin_of(uint32_t size) {
    unsigned shift = log2_floor(size | BIN_COLUMNS) - BIN_COLUMN_BITS;
    return (shift << BIN_COLUMN_BITS) + (size >> shift);
}

static inline void bins_insert(struct bins *bins, struct link *link, uint32_t size) {
    unsigned bin = bin_of(size);
    list_push(&bins->lists[bin], link);
    bins->columns[bin / BIN_COLUMNS] |= (uint16_t)(1u << bin % BIN_COLUMNS);
    bins->rows |= 1u << bin / BIN_COLUMNS;
}

static inline void bins_remove(struct bins *bins, struct link *link, uint32_t size) {
    unsigned bin = bin_of(size), row = bin / BIN_COLUMNS;
    list_remove(&bins->lists[bin], link);
    bins->columns[row] &= (uint16_t) ~((unsigned)!bins->lists[bin] << bin % BIN_COLUMNS);
    bins->rows &= ~((unsigned)!bins->columns[row] << row);
}

/* The first non-empty bin at or after `bin`, or BIN_NONE. */
static inline unsigned bins_first_from(const struct bins *bins, unsigned bin) {
    unsigned row = bin / BIN_COLUMNS;
    unsigned columns = bins->columns[row] & (~0u << bin % BIN_COLUMNS);
    if (!columns) {
        unsigned rows = bins->rows & (~1u << row);
        if (!rows) return BIN_NONE;
        row = (unsigned)__builtin_ctz(rows);
        columns = bins->columns[row];
    }
    return row * BIN_COLUMNS + (unsigned)__builtin_ctz(columns);
}

/* The first link of the highest non-empty bin, or NULL. */
static inline struct link *bins_largest(const struct bins *bins) {
    if (!bins->rows) return NULL;
    unsigned row = log2_floor(bins->rows);
    return bins->lists[row * BIN_COLUMNS + log2_floor(bins->columns[row])];
}

#define bins_for_each(bin, bins)                                                                   \
    for (unsigned(bin) = bins_first_from((bins), 0); (bin) != BIN_NONE;                            \
         (bin) = bins_first_from((bins), (bin) + 1))

static inline void bins_clear(struct bins *bins) {
    bins_for_each(bin, bins) bins->lists[bin] = NULL;
    *bins = (struct bins){.lists = bins->lists};
}
