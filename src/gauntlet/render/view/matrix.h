// Many variants on many benchmarks at a glance: a row for each benchmark, a column for each
// variant, and in each cell a ratio with a mark for its verdict.
#pragma once

#include "render/view/view.h"

// Adds the metric's matrix, in several tables if its columns need more than `width`. Adds nothing
// and returns false where a table for each variant serves better.
bool add_matrix(table_list *tables, const struct judgement *judgement, size_t metric,
                struct extent extent);
