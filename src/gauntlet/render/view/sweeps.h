// A sweep as a table, with a row for each value and a column for each variant.
#pragma once

#include "judge/sweep.h"
#include "render/view/view.h"

// "sort: time by threads"
NEVER_NULL char *sweep_title(const struct sweep *sweep);

// What an axis must span to show the curves.
struct range sweep_range(const struct sweep *sweep);

// The table has the curves as its picture.
void add_sweep_table(table_list *tables, const struct judgement *judgement,
                     const struct sweep *sweep);
