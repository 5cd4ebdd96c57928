// From a suite file and the options to a plan.
#pragma once

#include "cli/racing.h"
#include "suite/suite.h"

// Reads the suite that `operand` names, in the mode of --quick or --full and with the values of
// --set, and keeps the benchmarks that are to run. suite_free must follow either way.
bool read_suite(const struct arguments *arguments, const char *operand, struct suite *suite,
                struct error *error);

// Does for a suite what racing_read_program and racing_prepare do for a program. It may run
// benchmarks to calibrate them, and so may be interrupted.
bool racing_prepare_suite(struct racing *racing, const char *operand, struct error *error);
