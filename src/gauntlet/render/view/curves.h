// Memory curves, as tables and as JSON. Neither adds anything to a result that has none.
#pragma once

#include "base/json_writer.h"
#include "judge/judge.h"
#include "render/view/table.h"

void add_curve_tables(table_list *tables, const struct judgement *judgement);
void write_curves(struct json_writer *json, const struct judgement *judgement);
