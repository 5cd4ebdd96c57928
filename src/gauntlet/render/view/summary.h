// A row for each variant: its figure on one benchmark, or its geometric mean over several.
#pragma once

#include "render/view/view.h"

// `beside` is a second metric to give in brief on the same rows, or NOT_FOUND. Adds nothing if no
// variant has the first.
void add_summary_table(table_list *tables, const struct judgement *judgement, size_t metric,
                       size_t beside);
