// `run --check`: the tool stays beside the program, to put names and lines into its reports.
#pragma once

#include "base/error.h"
#include "base/vector.h"

// Forks, with the collector of reports added to `variables`. In the child it returns true at once,
// and the child should become the program. In the tool it prints reports until the child has ended,
// and returns false with the exit status; if a signal killed the child, it kills the tool as well.
bool checking_fork(string_list *variables, int *status, struct error *error);
