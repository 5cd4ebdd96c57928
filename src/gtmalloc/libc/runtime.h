/* Finding the C++ runtime's own operators, which can throw and catch as C cannot. */
#pragma once

/* The operator with this mangled name that `caller` would have used without us, or NULL. It is
 * looked up afresh each time, since plugins differ and get unloaded. */
void *runtime_operator(const char *name, void *caller);
