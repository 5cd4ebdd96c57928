// What the columns of a plain table mean.
#pragma once

#include "read/scan/csv.h"

enum role {
    ROLE_BENCHMARK,
    ROLE_VARIANT,
    ROLE_METRIC,
    ROLE_UNIT,
    ROLE_TIME_UNIT,
    ROLE_BETTER,
    ROLE_HOST,
    ROLES
};

struct value_column {
    size_t column;
    char *metric, *unit;
    enum leaning leaning; // by that metric and unit
};

struct table_header {
    char separator;
    size_t width;
    size_t columns[ROLES]; // NOT_FOUND for one that is absent
    VECTOR(struct value_column) values;
    VECTOR(size_t) settings; // columns such as "threads", which tell benchmarks of one name apart
    string_list setting_names;
    struct buffer unknown; // the names of the other columns, with commas between
};

// Whether the line names a column of values, and one of benchmarks or variants. If so, fills
// `header`, which must be zeroed.
bool table_header_parse(struct table_header *header, const char *text);
// The same for a first row of three cells: a benchmark, a variant and a value. If the line above
// has three too, it is a header in other words, and names the metric.
bool table_header_assume(struct table_header *header, const char *above, const char *text);
void table_header_free(struct table_header *header);
