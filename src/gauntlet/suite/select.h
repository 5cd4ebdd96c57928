// Which of a suite's benchmarks are to run, and whether they can.
#pragma once

#include "suite/suite.h"

// Drops the benchmarks that the mode does not run or that `only` (unless NULL) does not match, by
// name or alias. The controls stay.
//
// `only` reaches beyond the mode for a benchmark that it matches whole, and for all that it matches
// if it would otherwise find nothing. *beyond gets the number that it matched and did not reach.
bool suite_select(struct suite *suite, enum suite_mode mode, const char *only, size_t *beyond,
                  struct error *error);

// Fails, naming the packages to install, if a program that a benchmark requires is missing.
bool suite_check_programs(const struct suite *suite, struct error *error);
