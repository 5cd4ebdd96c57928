#include "check/base/settings.h"

#include "api/options.h"

#include <string.h>

#define PREFIX "GTMALLOC_CHECK_"

struct settings settings = {.frames = 16, .quarantine = 64 * MIB, .leaks = 1, .mismatches = 1};
char collector_path[PATH_MAX];

static bool read_switch(const char *entry, const char *name, bool *on) {
    const char *value = option_value(entry, name);
    if (value && !parse_switch(value, on)) options_complain(entry, SWITCH_ADVICE, *on ? "1" : "0");
    return value;
}

static bool parse_frames(const char *value) {
    size_t frames;
    if (value[strspn(value, "0123456789")] || !parse_size(value, &frames)) return false;
    if (frames < 1 || frames > MOST_FRAMES) return false;
    settings.frames = frames;
    return true;
}

static void read_variable(const char *entry) {
    const char *value;
    if ((value = option_value(entry, "CHECK_FRAMES"))) {
        if (!parse_frames(value)) options_complain(entry, "is not a number from 1 to 64", "16");
    } else if ((value = option_value(entry, "CHECK_QUARANTINE"))) {
        if (!parse_size(value, &settings.quarantine)) options_complain(entry, SIZE_ADVICE, "64M");
    } else if ((value = option_value(entry, "CHECK_COLLECTOR"))) {
        if (strlen(value) < sizeof collector_path)
            memcpy(collector_path, value, strlen(value) + 1);
        else
            options_complain(entry, "is too long for a file name", "stderr");
    } else if (!read_switch(entry, "CHECK_LEAKS", &settings.leaks) &&
               !read_switch(entry, "CHECK_MISMATCHES", &settings.mismatches) &&
               !read_switch(entry, "CHECK_ABORT", &settings.aborts)) {
        options_ignore(entry, "CHECK_ABORT, _FRAMES, _LEAKS, _MISMATCHES and _QUARANTINE");
    }
}

void settings_read(char *const *environment) {
    for (char *const *entry = environment; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (strncmp(*entry, PREFIX, strlen(PREFIX)) == 0 && equals && equals[1])
            read_variable(*entry);
    }
}
