// The tool's commands. Each is defined in the file of its name.
#pragma once

#include "cli/arguments.h"

struct example {
    const char *purpose, *command;
};

struct cli_command {
    const char *name;
    enum command_bit bit;
    const char *summary;   // a phrase, for the list of commands
    const char *usages[3]; // what may follow the name; the unused are NULL
    const char *description;
    struct example examples[8];
    bool program_follows; // the first operand ends the options, as `--` does

    // Returns the exit status. If it sets the error, that is printed.
    int (*run)(const struct arguments *arguments, struct error *error);
};

extern const struct cli_command compare_command, suite_command, tune_command, report_command,
    blame_command, growth_command, run_command, allocators_command;

// In the order of the help, and ended by NULL.
extern const struct cli_command *const cli_commands[];
