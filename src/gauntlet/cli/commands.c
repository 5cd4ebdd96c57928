#include "cli/commands.h"

const struct cli_command *const cli_commands[] = {
    &compare_command, &suite_command,      &tune_command,
    &report_command,  &blame_command,      &growth_command,
    &run_command,     &allocators_command, NULL,
};
