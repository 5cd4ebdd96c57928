/* The C++ runtime's own operators, which can throw and catch as C cannot. */
#pragma once

#include "base/common.h"

typedef const struct nothrow *nothrow;

/* Calls the operator new with this mangled name that `caller` would have used without us. It is
 * looked up afresh each time, since plugins differ and get unloaded. `alignment` is 0 for the plain
 * forms, and `tag` is NULL for those that throw. */
COLD void *runtime_new(const char *name, void *caller, size_t size, size_t alignment, nothrow tag);
