/* The GTMALLOC_CHECK_ variables. The defaults hold until they have been read. */
#pragma once

#include "base/common.h"

#include <limits.h>

enum { MOST_FRAMES = 64 };

struct settings {
    size_t frames, quarantine;
    bool leaks, mismatches, aborts;
};

extern HIDDEN struct settings settings;
/* Empty for none. A copy, since programs overwrite their environment. */
extern HIDDEN char collector_path[PATH_MAX];

/* Each variable that is unknown or malformed gets a line on stderr, and its default. */
void settings_read(char *const *environment);
