// The variants of a suite's race, from its file and from -a.
#pragma once

#include "cli/racing.h"
#include "suite/suite.h"

// racing_prepare, with the suite's `variants` and `allocators`.
bool racing_prepare_variants(struct racing *racing, const struct suite *suite, struct error *error);
