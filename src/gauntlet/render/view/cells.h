// The cells and headings that a report's tables have in common.
#pragma once

#include "render/view/view.h"

enum {
    WHOLE_TABLE = 24,  // a table of up to so many rows is shown whole...
    WHOLE_METRIC = 48, // ...unless the metric's tables together have more than this
    MOST_LEADING = 12,
    FEWEST_LEADING = 3,
};

void add_value(struct table *table, double value, const char *unit);
// `alpha` is the level that the table's intervals share, or 0 if they differ.
void add_finding_columns(struct table *table, double alpha);
// Each fills those columns.
void add_finding(struct table *table, const struct comparison *comparison);
void add_no_finding(struct table *table, const char *remark, enum tone tone);

// The ratio, or the difference where zeros leave none.
struct figure format_estimate(const struct comparison *comparison);
NEVER_NULL char *metric_heading(const struct series *series);
// NULL if the variant never failed on the benchmark.
const char *failure_word(const struct result *result, const char *benchmark, const char *variant);
