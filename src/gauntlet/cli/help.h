// The help, from the tables of commands and options.
#pragma once

#include "cli/commands.h"

#include <stdio.h>

void help_overview(FILE *out);
void help_command(FILE *out, const struct cli_command *command);
