// The environment of a command, as a list of NAME=VALUE.
#pragma once

#include "base/vector.h"

// The tool's own.
string_list variables_inherited(void);

// The value, or NULL.
const char *variables_get(const string_list *variables, const char *name);
// Adds each NAME=VALUE, or replaces the variable of that name.
void variables_set(string_list *variables, const char *assignment);
void variables_set_all(string_list *variables, const string_list *assignments);

// Puts a library before those that LD_PRELOAD already has.
void variables_preload(string_list *variables, const char *library);

// The environment lies above a program's stack, so its size shifts the stack, and with it the
// program's speed. Both the strings and the pointers to them count.
struct variables_size {
    size_t count, bytes;
    size_t fewest; // variables in the shortest list
};

// Raises `size` to one that these variables can be padded to.
void variables_make_room(struct variables_size *size, const string_list *variables);
// Adds GAUNTLET_PAD variables until the list has exactly that size, plus `extra` bytes.
void variables_pad(string_list *variables, struct variables_size size, size_t extra);
