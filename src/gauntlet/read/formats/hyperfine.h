// What hyperfine's JSON and CSV share.
#pragma once

#include "read/scan/reader.h"

// The commands are variants of one benchmark. Its name is fixed, so that two files line up.
#define HYPERFINE_BENCHMARK "command"

// Our name for a metric of hyperfine 2, or the name itself.
const char *hyperfine_metric(const char *name);
// Sets the place's metric and unit. Fails unless a time has a unit of time, and a peak one of size;
// with no unit they are in seconds and bytes.
bool hyperfine_set_metric(struct reader *reader, struct place *place, const char *metric,
                          const char *unit);
