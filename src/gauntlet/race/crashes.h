// Known reasons why a program fails under a preloaded allocator.
#pragma once

#include "model/result.h"

// A phrase, or NULL if none is known. `deep_bound` says that the program uses RTLD_DEEPBIND.
const char *crash_cause(bool deep_bound, enum failure_reason reason, const char *stderr_tail);
