// Says in words what the cause is, how fast memory grows, and what to do.
#pragma once

#include "base/alloc.h"
#include "growth/diagnosis.h"

// For an entry that has all but its sentence. With no look at it, it has no diagnosis either.
NEVER_NULL char *growth_sentence(const struct growth_entry *entry,
                                 const struct diagnosis *diagnosis);
