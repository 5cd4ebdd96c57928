// What lmbench's summaries and raw results share, so that the two line up.
#pragma once

#include "read/scan/reader.h"

// Sets the unit, and by it the metric: "latency" or "bandwidth".
void lmbench_set_unit(struct place *place, const char *unit);

enum { LMBENCH_MOST_COLUMNS = 11 };

struct lmbench_column {
    const char *name;    // of the benchmark
    const char *keyword; // if not NULL, the column is there only when the header has this
    const char *fact;    // if not NULL, the column describes the machine, under this key
};

struct lmbench_table {
    const char *keyword; // in the first line of its header, and of no table before it
    const char *unit;    // NULL if it holds no measurements
    size_t slack;        // how far a cell may end from the end of its rule
    struct lmbench_column columns[LMBENCH_MOST_COLUMNS];
};

// The table that has this first line of a header, or NULL.
const struct lmbench_table *lmbench_find_table(const char *header);
