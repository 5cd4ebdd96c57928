#include "base/text.h"
#include "base/units.h"
#include "settings/ask.h"

#include <ctype.h>
#include <inttypes.h>

// The rest of the first line that has `marker` in it, as a new string; or NULL.
static char *line_after(const char *answer, const char *marker) {
    const char *at = answer ? strstr(answer, marker) : NULL;
    return at ? xstrndup(at + strlen(marker), strcspn(at + strlen(marker), "\n")) : NULL;
}

static enum setting_state unchecked(const char *allocator, struct error *why) {
    error_format(why, "%s does not report it", allocator);
    return SETTING_UNCHECKED;
}

// `reported` starts with the value that the allocator has. Words are left to the allocator's own
// complaints, since it may report another spelling of the same thing.
static enum setting_state compare_numbers(const char *allocator, const char *value,
                                          const char *reported, struct error *why) {
    char *word = xstrndup(reported, strcspn(reported, " "));
    double wanted, held;
    bool differs = setting_number(value, &wanted) && setting_number(word, &held) && wanted != held;
    if (differs)
        error_format(why, "%s uses %s instead; write a value that it takes", allocator, word);
    free(word);
    return differs ? SETTING_IGNORED : SETTING_IN_FORCE;
}

// For a value that the allocator could not read. People often write 4K where only 4096 will do.
static enum setting_state bad_value(const char *allocator, const char *value, const char *example,
                                    struct error *why) {
    uint64_t bytes;
    double number;
    struct error no_size;
    if (!setting_number(value, &number) && parse_size(value, &bytes, &no_size))
        error_format(why, "%s takes no suffix here; write %" PRIu64, allocator, bytes);
    else
        error_format(why, "%s does not take that value; write one such as %.*s", allocator,
                     (int)strcspn(example, " "), example);
    return SETTING_IGNORED;
}

// gtmalloc complains of each variable that it ignores, and lists its options if it knows none such.
enum setting_state check_gtmalloc(const struct asking *asking, const struct setting *setting,
                                  struct error *why) {
    static const char prefix[] = "GTMALLOC_";
    if (text_starts_with(setting->variable, "GTMALLOC_CHECK_")) return unchecked("gtmalloc", why);
    char *answer = ask(asking, NULL, NULL), *marker = xformat("gtmalloc: %s=", setting->variable);
    char *complaint = line_after(answer, marker);
    char *options = line_after(complaint, "the options are GTMALLOC");
    enum setting_state state = complaint ? SETTING_IGNORED : SETTING_IN_FORCE;
    if (options) {
        struct facts known = {0};
        for (char *rest = options, *word; (word = strsep(&rest, ", "));)
            if (*word == '_') facts_set(&known, word + 1, "");
        no_such_setting("gtmalloc", setting->variable + strlen(prefix), prefix, &known, why);
        facts_free(&known);
    } else if (complaint) {
        error_format(why, "gtmalloc says that %s", complaint);
    } else if (!answer) {
        state = unchecked("gtmalloc", why);
    }
    free(options);
    free(complaint);
    free(marker);
    free(answer);
    return state;
}

static struct facts jemalloc_options(const char *answer) {
    struct facts options = answer_facts(answer, "opt.", ": ");
    vector_each(value, &options.values) {
        if (**value != '"') continue;
        memmove(*value, *value + 1, strlen(*value));
        (*value)[strcspn(*value, "\"")] = '\0';
    }
    return options;
}

// jemalloc complains of what it cannot read, and clips some values in silence. It is asked about
// the setting alone, since a complaint may not say which is meant, and then with the others.
enum setting_state check_jemalloc(const struct asking *asking, const struct setting *setting,
                                  struct error *why) {
    char *alone = ask(asking, NULL, (const char *[]){setting->assignment, NULL});
    char *together = ask(asking, NULL, NULL), *complaint = line_after(alone, "<jemalloc>: ");
    struct facts options = jemalloc_options(together);
    const char *reported = facts_get(&options, setting->name);
    enum setting_state state = SETTING_IGNORED;
    if (!facts_count(&options))
        state = unchecked("jemalloc", why);
    else if (complaint && (strstr(complaint, "Malformed") || strstr(complaint, "ends with key")))
        error_format(why, "jemalloc cannot read it; write NAME:VALUE,NAME:VALUE with no spaces");
    else if (complaint && strstr(complaint, "conf pair"))
        no_such_setting("jemalloc", setting->name, "", &options, why);
    else if (complaint && strstr(complaint, "conf value"))
        bad_value("jemalloc", setting->value, reported ? reported : "its manual gives", why);
    else if (text_equal(reported, "not supported") || (complaint && strstr(complaint, "support")))
        error_format(why, "jemalloc does not support it on this machine");
    else // It takes some older names, such as lg_tcache_max, without listing them.
        state = compare_numbers("jemalloc", setting->value, reported ? reported : "", why);
    facts_free(&options);
    free(complaint);
    free(together);
    free(alone);
    return state;
}

static struct facts mimalloc_options(const char *answer) {
    struct facts listed = answer_facts(answer, "option '", "': "), options = {0};
    for (size_t i = 0; i < facts_count(&listed); i++) {
        char *name = xstrdup(facts_key(&listed, i));
        for (char *at = name; *at; at++) *at = (char)toupper((unsigned char)*at);
        if (!text_starts_with(name, "DEPRECATED_"))
            facts_set(&options, name, facts_value(&listed, i));
        free(name);
    }
    facts_free(&listed);
    return options;
}

// The option that a variable sets, found by giving it a value that none has by default. That covers
// the older names, which mimalloc takes without listing them. NULL if it sets none.
static char *mimalloc_option_of(const struct asking *asking, const char *variable) {
    if (strcasecmp(variable, "MIMALLOC_VERBOSE") == 0) return xstrdup("VERBOSE");
    char *marked = xformat("%s=54321", variable), *name = NULL;
    char *answer = ask(asking, NULL, (const char *[]){"MIMALLOC_VERBOSE=1", marked, NULL});
    struct facts options = mimalloc_options(answer);
    for (size_t i = 0; i < facts_count(&options); i++)
        if (text_starts_with(facts_value(&options, i), "54321"))
            string_set(&name, facts_key(&options, i));
    facts_free(&options);
    free(answer);
    free(marked);
    return name;
}

// What a name became, or used to be, in the release that has `options`.
static const char *mimalloc_renamed(const char *name, const struct facts *options) {
    static const char *const renames[][2] = {{"DECOMMIT_DELAY", "PURGE_DELAY"},
                                             {"LARGE_OS_PAGES", "ALLOW_LARGE_OS_PAGES"}};
    for (size_t i = 0; i < COUNT_OF(renames); i++)
        for (size_t side = 0; side < 2; side++)
            if (text_equal(name, renames[i][side]) && facts_get(options, renames[i][!side]))
                return renames[i][!side];
    return name;
}

// A verbose mimalloc lists its options with their values, and warns of a value that it cannot read.
enum setting_state check_mimalloc(const struct asking *asking, const struct setting *setting,
                                  struct error *why) {
    static const char prefix[] = "MIMALLOC_";
    char *answer = ask(asking, NULL, (const char *[]){"MIMALLOC_VERBOSE=1", NULL});
    struct facts options = mimalloc_options(answer);
    char *name = xstrdup(setting->variable + strlen(prefix));
    for (char *at = name; *at; at++) *at = (char)toupper((unsigned char)*at);
    char *option =
        facts_get(&options, name) ? xstrdup(name) : mimalloc_option_of(asking, setting->variable);
    const char *reported = option ? facts_get(&options, option) : NULL;
    char *warning = xformat("%s%s has an invalid value", prefix, option ? option : name);
    enum setting_state state = SETTING_IN_FORCE;
    if (!facts_count(&options))
        state = unchecked("mimalloc", why);
    else if (!reported)
        state =
            no_such_setting("mimalloc", mimalloc_renamed(name, &options), prefix, &options, why);
    else if (strcasestr(answer, warning))
        state = bad_value("mimalloc", setting->value, reported, why);
    // Sizes are given in bytes and listed in KiB, and the verbosity is the one set above.
    else if (!text_equal(option, "VERBOSE") && !strstr(reported, "KiB") &&
             !text_equal(option, "RESERVE_OS_MEMORY"))
        state = compare_numbers("mimalloc", setting->value, reported, why);
    facts_free(&options);
    free(warning);
    free(option);
    free(name);
    free(answer);
    return state;
}

// gperftools' own rule for a switch: it is on if its first letter is one of these, or it is empty.
static enum setting_state check_tcmalloc_switch(const char *value, const char *reported,
                                                struct error *why) {
    bool meant_off = strchr("0fFnN", *value) || strcasecmp(value, "off") == 0;
    if (meant_off || text_equal(reported, "1")) return SETTING_IN_FORCE;
    error_format(why, "tcmalloc reads that as off; write 1");
    return SETTING_IGNORED;
}

// gperftools never complains. It reads each variable by its whole name, so a name that is not in
// the library is never read, and it reports the values of a few.
enum setting_state check_tcmalloc(const struct asking *asking, const struct setting *setting,
                                  struct error *why) {
    static const char prefix[] = "TCMALLOC_";
    char *answer = ask(asking, NULL, NULL);
    struct facts values = answer_facts(answer, "", ": "), names = {0};
    file_strings(asking->library, prefix, &names);
    const char *name = setting->variable + strlen(prefix);
    const char *reported = facts_get(&values, setting->variable);
    double number;
    enum setting_state state;
    if (!reported && facts_count(&names) && !facts_get(&names, name))
        state = no_such_setting("tcmalloc", name, prefix, &names, why);
    else if (!reported)
        state = unchecked("tcmalloc", why);
    else if (text_equal(name, "AGGRESSIVE_DECOMMIT"))
        state = check_tcmalloc_switch(setting->value, reported, why);
    else if (!setting_number(setting->value, &number))
        state = bad_value("tcmalloc", setting->value, "10", why);
    else
        state = compare_numbers("tcmalloc", setting->value, reported, why);
    facts_free(&names);
    facts_free(&values);
    free(answer);
    return state;
}
