/* Where the heap profile goes, and when. */
#pragma once

#include <stdbool.h>

/* A relative name is fixed to the present folder. "%p" in it stands for the process id. False if
 * the name is too long. */
bool profile_set_file(const char *name);

/* Marks the variable with the process that owns the file, so that no child overwrites it. */
void profile_tell_children(char **environment);

void profile_write_at_exit(void);
void profile_write_on_signal(int number);
