// A command line, split into options and operands by the table of options.
#pragma once

#include "base/error.h"
#include "base/vector.h"
#include "cli/options.h"

struct cli_command;

// An option that takes several values gives one of these for each, in a row.
struct given_option {
    enum option_id id;
    const char *value; // "" for a flag
};

// Its strings are those of argv.
struct arguments {
    char **argv; // the whole command line
    VECTOR(struct given_option) options;
    VECTOR(char *) operands;
    size_t after_dashes; // how many of the operands, the last ones, came after `--`
};

// Reads what follows the command's name in argv[1]. Call arguments_free whatever it returns.
bool arguments_parse(struct arguments *arguments, const struct cli_command *command, char **argv,
                     struct error *error);
void arguments_free(struct arguments *arguments);

// The last value given, or NULL.
const char *option_value(const struct arguments *arguments, enum option_id id);
// Appends a copy of each value given.
void option_values(const struct arguments *arguments, enum option_id id, string_list *values);
// Likewise, with each cut at its commas.
void option_items(const struct arguments *arguments, enum option_id id, string_list *items);

// Puts "--name: " before the error, and is false.
bool option_blame(enum option_id id, struct error *error);
