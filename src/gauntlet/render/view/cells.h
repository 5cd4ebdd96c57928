// The cells and headings that a report's tables have in common.
#pragma once

#include "render/view/view.h"

enum { FEWEST_ROWS = 3 }; // that a table of the largest changes is cut to

void add_value(struct table *table, double value, const char *unit);
// The level that their intervals share, or 0 if they differ.
double joint_level(const comparison_ref *comparisons, size_t count);
void add_finding_columns(struct table *table, double alpha);
// Each fills those columns.
void add_finding(struct table *table, const struct comparison *comparison);
void add_overall_finding(struct table *table, const struct overall *overall);
void add_no_finding(struct table *table, const char *remark, enum tone tone);

// One of "+-=?".
char verdict_mark(enum verdict verdict);
// The ratio, or the difference where zeros leave none.
struct figure format_estimate(const struct comparison *comparison);
NEVER_NULL char *metric_heading(const struct series *series);
// NULL if the variant never failed on the benchmark.
const char *failure_word(const struct result *result, const char *benchmark, const char *variant);
