// A place in a program's code, as results name it.
#pragma once

#include "model/schema.h"

struct code_place {
    char *name, *function, *file, *library;
    double line, offset;
};
typedef VECTOR(struct code_place) code_place_list;

// Also for a record that starts with a place, and has its keys as its own.
#define PLACE_FIELDS                                                                               \
    FIELD(struct code_place, name), FIELD(struct code_place, function),                            \
        FIELD(struct code_place, file), FIELD(struct code_place, line),                            \
        FIELD(struct code_place, library), FIELD(struct code_place, offset)

extern const struct schema code_place_schema;
