// The small text files of /proc, /sys and cgroups, each named by its folder and its name.
#pragma once

#include <stdbool.h>

// The rest of the first line that starts with `key`, less blanks and colons before it, as a new
// string. The key "" gives the first line. NULL if there is no such file or line.
char *kernel_file_text(const char *folder, const char *name, const char *key);

// The number that starts that text, or NAN.
double kernel_file_number(const char *folder, const char *name, const char *key);

// Returns false with the cause in errno.
bool kernel_file_write(const char *folder, const char *name, const char *text);
