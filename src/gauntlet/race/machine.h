// The machine that a race runs on, and what else it is doing meanwhile.
#pragma once

#include "model/result.h"

void machine_describe(struct facts *environment);

// Seconds so far, each summed over all CPUs but `clock`.
struct machine_load {
    double clock;
    double busy, stolen;
    double ours; // of the tool and the children that have ended
};

struct machine_load machine_load_now(void);

// Warns if other work has taken enough of the machine since `start` to disturb the times.
void machine_check_load(struct result *result, struct machine_load start, struct machine_load end);
