// Reads the `metrics` of a suite file: the figures that its programs print.
#pragma once

#include "suite/fields.h"

// Its target is a struct benchmark_plan.
field_reader read_metrics;
