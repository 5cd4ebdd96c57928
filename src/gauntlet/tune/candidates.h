// The settings worth trying, from data files.
#pragma once

#include "base/error.h"
#include "base/vector.h"

// Unless it is PURPOSE_EITHER, a candidate for the other goal is tried later.
enum purpose { PURPOSE_SPEED, PURPOSE_MEMORY, PURPOSE_EITHER };

struct candidate {
    char *name;
    char *allocator;      // NULL for every one
    char *since, *before; // the versions that have it; either may be NULL
    enum purpose purpose;
    string_list environment; // NAME=VALUE
};
typedef VECTOR(struct candidate) candidate_list;

// Adds those of a file, or the built-in ones if `path` is NULL.
bool candidates_read(const char *path, candidate_list *candidates, struct error *error);
void candidate_list_free(candidate_list *candidates);

// Whether that version has the setting. One that is not known, which is NULL, may.
bool candidate_in_version(const struct candidate *candidate, const char *version);
// Whether the two leave each other's settings alone.
bool candidates_compatible(const struct candidate *one, const struct candidate *other);
