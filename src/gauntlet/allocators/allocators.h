// The allocators that can be raced: those known by name, and where they are on this machine.
#pragma once

#include "base/error.h"
#include "base/vector.h"

struct allocator {
    char *name;
    char *path;          // the library to preload; NULL for `system`, and if it is not installed
    const char *package; // if it is not installed, the Debian package that has it
    bool in_default;     // raced when the user names none
};
typedef VECTOR(struct allocator) allocator_list;

// Every allocator known by name, installed or not, `system` first.
allocator_list allocators_known(void);

// Adds what one item of -a stands for: NAME, NAME=PATH, NAME=KNOWN or a PATH. `classic` adds four.
// Fails only on an unknown name; a library that cannot serve is refused when it is raced.
bool allocators_add(allocator_list *list, const char *item, struct error *error);

// Whether its library could be preloaded and would take over malloc. If not, says why.
bool allocator_check(const struct allocator *allocator, struct error *why);

// The Debian package that its library is from, or NULL.
const char *allocator_package(const struct allocator *allocator);

struct allocator allocator_copy(const struct allocator *allocator);
void allocator_free(struct allocator *allocator);
void allocator_list_free(allocator_list *list);

// What to call a library that served a program, such as "jemalloc 5.3.0". `version` may be empty.
NEVER_NULL char *allocator_describe(const char *library, const char *version);
