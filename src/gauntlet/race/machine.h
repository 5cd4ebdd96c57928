// The machine that a race runs on.
#pragma once

#include "model/result.h"

void machine_describe(struct facts *environment);
