// What hyperfine's JSON and CSV share.
#pragma once

// The commands are variants of one benchmark. Its name is fixed, so that two files line up.
#define HYPERFINE_BENCHMARK "command"

// Our name for a metric of hyperfine 2, or the name itself.
const char *hyperfine_metric(const char *name);
