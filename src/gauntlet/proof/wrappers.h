// Programs whose job is to start another.
#pragma once

#include "base/error.h"
#include "base/vector.h"

// That one of these was served by an allocator proves nothing about what it starts.
bool is_wrapper(const char *program);

// Follows a command line such as `nice env A=1 ./app` past its wrappers, as far as its words tell,
// and sets *program to the path of the last program, to free. Fails if one drops LD_PRELOAD.
bool wrappers_follow(char *const *words, size_t count, char **program, struct error *why);
