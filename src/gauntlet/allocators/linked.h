// Which allocator a program gets when nothing is preloaded, found without running it.
#pragma once

#include "process/command.h"

// Whether the command's program, or the one that `env` starts for it, loads a library with a
// malloc before libc: Debian's Redis does.
bool command_links_allocator(const struct command *command);
