/* The GTMALLOC_ variables. */
#pragma once

#include "base/common.h"

enum stats_at_exit { STATS_NONE, STATS_TEXT, STATS_JSON };

enum huge_pages { HUGE_PAGES_OFF, HUGE_PAGES_WHEN_CHEAP, HUGE_PAGES_EAGER };

struct options {
    size_t limit, profile_interval; /* 0 for none, and for the default. */
    const char *profile;            /* NULL for none. */
    int profile_signal;             /* 0 for none. */
    enum stats_at_exit stats;
    enum huge_pages huge_pages;
    bool background;
};

/* False in a copy of the library whose names another has taken, as the checker does. */
bool options_are_ours(void);

/* Each variable that is unknown or malformed gets a line on stderr, and its default. */
struct options options_read(char *const *environment);

void options_complain(const char *entry, const char *problem, const char *fallback);

/* For the checker's variables too. A parser that fails leaves its result as it was. */

#define SIZE_ADVICE "is not a size such as 512M or 1.5G"
#define SWITCH_ADVICE "is neither 0 nor 1"

/* The value, if `entry`, which starts with GTMALLOC_, sets the option of this name. */
const char *option_value(const char *entry, const char *name);
void options_ignore(const char *entry, const char *known);
bool parse_switch(const char *value, bool *on);
bool parse_size(const char *value, size_t *size);
