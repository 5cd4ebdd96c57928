// What x11perf's output and x11perfcomp's tables share, so that the two line up.
#pragma once

#include "read/reader.h"

#define X11_PLACE                                                                                  \
    ((struct place){.metric = "rate", .unit = {"1/s", 1, 1}, .better = HIGHER_IS_BETTER})

// x11perf rounds a rate to three digits, and prints one decimal.
double x11_rate_step(double rate);
