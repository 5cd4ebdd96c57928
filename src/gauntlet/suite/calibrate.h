// Gives {reps} a value, once for all variants, so that they all do the same work.
#pragma once

#include "trial/plan.h"

enum calibration {
    CALIBRATED,
    CALIBRATION_FAILED, // a run failed
    CALIBRATION_FLAT,   // the count makes no difference to the time
    CALIBRATION_ERROR,  // a run could not be made, or the tool was interrupted
};

// Whether its program still has a {reps}.
bool needs_calibration(const struct benchmark_plan *benchmark);

// Finds the count that makes the variant's run take about `seconds`, and puts it in the benchmark's
// program. If it cannot, `error` says why and the count is 1.
enum calibration calibrate(struct benchmark_plan *benchmark, const struct variant_plan *variant,
                           double seconds, struct error *error);
