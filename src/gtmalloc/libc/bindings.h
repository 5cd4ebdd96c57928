/* Makes this malloc the one that plugins and dlsym find in libc: see entry/redirect.h. */
#pragma once

#include "base/common.h"

/* Does nothing if another malloc serves the process. */
COLD void bindings_claim_libc(void);
