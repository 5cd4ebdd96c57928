/* Every program and library that a stack has passed through. An entry outlives dlclose, so that a
 * report can still name the file. */
#pragma once

#include "base/common.h"

struct module {
    const struct module *next;
    uintptr_t bias;
    const char *path; /* Absolute where that can be had. */
    char name[];      /* As the loader has it. */
};

/* NULL if the address is in none, as generated code is. No lock may be held. */
const struct module *module_at(uintptr_t address);
