/* The GTMALLOC_ variables. */
#pragma once

#include "base/common.h"

enum stats_at_exit { STATS_NONE, STATS_TEXT, STATS_JSON };

struct options {
    size_t limit, profile_interval; /* 0 for none, and for the default. */
    const char *profile;            /* NULL for none. */
    enum stats_at_exit stats;
    bool background, huge_pages;
};

/* Each variable that is unknown or malformed gets a line on stderr, and its default. */
struct options options_read(char *const *environment);

void options_complain(const char *entry, const char *problem, const char *fallback);
