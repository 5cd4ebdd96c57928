// What the tool knows about metrics by their names.
#pragma once

#include <stdbool.h>

// Whether the runner records it for every run, as opposed to a figure that a program printed.
bool metric_is_built_in(const char *metric);
// Whether it is detail, which tables show only when asked for all.
bool metric_is_detail(const char *metric);
bool metric_is_peak_memory(const char *metric);
// Words for a heading or a sentence: "time" for "wall". Most metrics are their own.
const char *metric_title(const char *metric);
