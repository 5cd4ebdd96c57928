#include "api/options.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "GTMALLOC_"

enum { LONGEST_QUOTED = 120 };

/* libc's versions depend on the locale, which is not set up yet. */
static char lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* `words` is in lower case, each followed by a space. */
static bool is_one_of(const char *value, const char *words) {
    for (; *words; words = strchr(words, ' ') + 1) {
        size_t length = 0;
        while (words[length] != ' ' && lower(value[length]) == words[length]) length++;
        if (words[length] == ' ' && !value[length]) return true;
    }
    return false;
}

bool parse_switch(const char *value, bool *on) {
    bool yes = is_one_of(value, "1 on yes true ");
    if (!yes && !is_one_of(value, "0 off no false ")) return false;
    *on = yes;
    return true;
}

/* Digits, perhaps a fraction, and perhaps K, M, G or T as powers of 1024, with B or iB. */
bool parse_size(const char *value, size_t *size) {
    static const char units[] = "kmgt";
    double number = 0, place = 1;
    if (!is_digit(*value)) return false;
    for (; is_digit(*value); value++) number = number * 10 + (*value - '0');
    if (*value == '.' && is_digit(value[1]))
        for (value++; is_digit(*value); value++) number += (*value - '0') * (place /= 10);
    if (*value == ' ') value++;
    const char *unit = *value ? strchr(units, lower(*value)) : NULL;
    if (unit) number *= (double)(KIB << 10 * (unit - units));
    if (unit) value++;
    if (*value && !is_one_of(value, unit ? "b ib " : "b ")) return false;
    if (number >= (double)PTRDIFF_MAX || (number > 0 && number < 1)) return false;
    *size = (size_t)number;
    return true;
}

static bool parse_stats(const char *value, enum stats_at_exit *stats) {
    bool on = true;
    if (!is_one_of(value, "json text ") && !parse_switch(value, &on)) return false;
    *stats = !on ? STATS_NONE : is_one_of(value, "json ") ? STATS_JSON : STATS_TEXT;
    return true;
}

static bool parse_signal(const char *value, int *number) {
    bool is_first = is_one_of(value, "usr1 sigusr1 ");
    if (!is_first && !is_one_of(value, "usr2 sigusr2 ")) return false;
    *number = is_first ? SIGUSR1 : SIGUSR2;
    return true;
}

static void complain(const char *entry, const char *problem, const char *outcome,
                     const char *value) {
    struct text text = {.fd = STDERR_FILENO};
    text_add(&text, "gtmalloc: ");
    text_add_untrusted(&text, entry, LONGEST_QUOTED);
    text_add(&text, " ");
    text_add(&text, problem);
    text_add(&text, outcome);
    text_add(&text, value);
    text_add(&text, "\n");
    text_flush(&text);
}

void options_ignore(const char *entry, const char *known) {
    complain(entry, "is no option, and is ignored", "; the options are " PREFIX, known);
}

void options_complain(const char *entry, const char *problem, const char *fallback) {
    complain(entry, problem, "; using the default, ", fallback);
}

const char *option_value(const char *entry, const char *name) {
    const char *rest = entry + strlen(PREFIX);
    size_t length = strlen(name);
    return strncmp(rest, name, length) == 0 && rest[length] == '=' ? rest + length + 1 : NULL;
}

/* Returns the advice if the value is malformed, and leaves the option as it was. */
typedef const char *option_reader(const char *value, struct options *options);

static const char *read_background(const char *value, struct options *options) {
    return parse_switch(value, &options->background) ? NULL : SWITCH_ADVICE;
}

static const char *read_huge_pages(const char *value, struct options *options) {
    bool on = true, is_eager = is_one_of(value, "eager ");
    if (!is_eager && !parse_switch(value, &on)) return "is not 0, 1 or eager";
    options->huge_pages = is_eager ? HUGE_PAGES_EAGER : on ? HUGE_PAGES_WHEN_CHEAP : HUGE_PAGES_OFF;
    return NULL;
}

static const char *read_limit(const char *value, struct options *options) {
    return parse_size(value, &options->limit) ? NULL : SIZE_ADVICE;
}

static const char *read_profile(const char *value, struct options *options) {
    options->profile = value;
    return NULL;
}

static const char *read_interval(const char *value, struct options *options) {
    return parse_size(value, &options->profile_interval) ? NULL : SIZE_ADVICE;
}

static const char *read_signal(const char *value, struct options *options) {
    return parse_signal(value, &options->profile_signal) ? NULL : "is neither USR1 nor USR2";
}

static const char *read_stats(const char *value, struct options *options) {
    return parse_stats(value, &options->stats) ? NULL : "is not 0, 1 or json";
}

static const struct {
    const char *name, *fallback;
    option_reader *read;
} known_options[] = {
    {"BACKGROUND", "0", read_background},
    {"HUGE_PAGES", "1", read_huge_pages},
    {"LIMIT", "no limit", read_limit},
    {"PROFILE", "no profile", read_profile},
    {"PROFILE_INTERVAL", "1M", read_interval},
    {"PROFILE_SIGNAL", "no signal", read_signal},
    {"STATS", "0", read_stats},
};

static void read_entry(const char *entry, struct options *options) {
    for (size_t i = 0; i < sizeof known_options / sizeof *known_options; i++) {
        const char *value = option_value(entry, known_options[i].name);
        if (!value) continue;
        /* An empty value is how scripts unset a variable. */
        const char *advice = *value ? known_options[i].read(value, options) : NULL;
        if (advice) options_complain(entry, advice, known_options[i].fallback);
        return;
    }
    /* Those are the checker's, which reports on its own. */
    if (strncmp(entry, PREFIX "CHECK_", strlen(PREFIX "CHECK_")) != 0)
        options_ignore(entry, "BACKGROUND, _HUGE_PAGES, _LIMIT, _PROFILE, _PROFILE_INTERVAL, "
                              "_PROFILE_SIGNAL and _STATS");
}

struct options options_read(char *const *environment) {
    struct options options = {.huge_pages = HUGE_PAGES_WHEN_CHEAP};
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (entry[0] == PREFIX[0] && strncmp(entry, PREFIX, strlen(PREFIX)) == 0)
            read_entry(entry, &options);
    }
    return options;
}
