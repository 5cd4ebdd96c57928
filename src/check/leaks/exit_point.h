/* The state of the thread that ends the process, as it was when it called exit. The frames since
 * then lie over dead ones, whose stale pointers would hide leaks. */
#pragma once

#include "base/common.h"

enum { MOST_SAVED_REGISTERS = 11 };

struct exit_point {
    char *stack_pointer;
    uintptr_t registers[MOST_SAVED_REGISTERS]; /* Those that a call preserves. */
};

/* Unwinds to the caller of `function`. Leaves `point` as it is if that cannot be found. */
void exit_point_find(void (*function)(int), struct exit_point *point);
