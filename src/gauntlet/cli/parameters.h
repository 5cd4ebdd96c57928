// -L, -P and -D: the values of a sweep, and the command line with one combination filled in.
#pragma once

#include "cli/arguments.h"
#include "model/facts.h"

typedef VECTOR(struct facts) combination_list;

// Every combination, the last parameter changing fastest; none without a sweep.
bool read_combinations(const struct arguments *arguments, combination_list *combinations,
                       struct error *error);
void combination_list_free(combination_list *combinations);

struct filled_arguments {
    struct arguments arguments;
    string_list texts; // that those point to
};

// In a command, a value is quoted so that it stays one word.
struct filled_arguments fill_arguments(const struct arguments *arguments,
                                       const struct facts *combination);
void filled_arguments_free(struct filled_arguments *filled);

// Whether any value of the option has a placeholder for one of the combination's parameters.
bool option_is_swept(const struct arguments *arguments, enum option_id id,
                     const struct facts *combination);
