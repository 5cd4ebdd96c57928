// A kernel's command line can hold credentials, addresses and keys, and exports get posted.
#pragma once

#include "base/alloc.h"

// The parameters that are known to bear on performance, in their order, or "none".
NEVER_NULL char *kernel_cmdline_filter(const char *cmdline);
