/* The search for blocks that nothing points to, at the end of the process. */
#pragma once

#include "base/common.h"

/* Reports them. `exit_function` is the one that the program called to end. Other threads are
 * stopped for good: see world.h. */
void leaks_report(void (*exit_function)(int), bool is_forked);
