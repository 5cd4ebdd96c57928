// How fast and how busy the machine was during one race. It is kept among the facts of the race's
// environment, so that races made at different times can be compared with allowance for it.
#pragma once

#include "model/facts.h"

#include <stdbool.h>

struct machine_state {
    double speed;       // of a fixed piece of work, in runs for each second of CPU time; positive
    double speed_error; // its standard error, as a share
    double busy;        // the share of the CPUs' time that went to others, from 0 to below 1
};

void machine_state_record(struct facts *environment, struct machine_state state);
// False if the environment has no such record, or one that makes no sense.
bool machine_state_read(const struct facts *environment, struct machine_state *state);
