// The loader lists each tunable with the value that it parsed. malloc may still refuse that value,
// in silence, so gauntlet-ask then tries the heap.
#include "base/text.h"
#include "base/units.h"
#include "settings/ask.h"

#include <inttypes.h>

#define MALLOC_PREFIX "glibc.malloc."

static const struct {
    const char *variable, *tunable;
} old_variables[] = {
    {"MALLOC_ARENA_MAX", MALLOC_PREFIX "arena_max"},
    {"MALLOC_ARENA_TEST", MALLOC_PREFIX "arena_test"},
    {"MALLOC_CHECK_", MALLOC_PREFIX "check"},
    {"MALLOC_MMAP_MAX_", MALLOC_PREFIX "mmap_max"},
    {"MALLOC_MMAP_THRESHOLD_", MALLOC_PREFIX "mmap_threshold"},
    {"MALLOC_PERTURB_", MALLOC_PREFIX "perturb"},
    {"MALLOC_TOP_PAD_", MALLOC_PREFIX "top_pad"},
    {"MALLOC_TRIM_THRESHOLD_", MALLOC_PREFIX "trim_threshold"},
};

const char *glibc_tunable_of(const char *variable) {
    for (size_t i = 0; i < COUNT_OF(old_variables); i++)
        if (text_equal(variable, old_variables[i].variable)) return old_variables[i].tunable;
    return NULL;
}

void glibc_add_variables(struct facts *variables) {
    for (size_t i = 0; i < COUNT_OF(old_variables); i++)
        facts_set(variables, old_variables[i].variable, "");
}

// Names are compared by their last part, since the shared start would make all of them near.
static enum setting_state no_such_tunable(const char *name, const struct facts *tunables,
                                          struct error *why) {
    const char *dot = strrchr(name, '.');
    char *group = xstrndup(name, dot ? (size_t)(dot + 1 - name) : 0);
    bool group_exists = false;
    for (size_t i = 0; i < facts_count(tunables); i++)
        group_exists |= !text_equal(group, "glibc.") && text_starts_with(group, "glibc.") &&
                        text_starts_with(facts_key(tunables, i), group);
    if (!group_exists) string_set(&group, MALLOC_PREFIX);
    struct facts members = {0};
    for (size_t i = 0; i < facts_count(tunables); i++)
        if (text_starts_with(facts_key(tunables, i), group))
            facts_set(&members, facts_key(tunables, i) + strlen(group), "");
    no_such_setting("glibc", dot ? dot + 1 : name, group, &members, why);
    facts_free(&members);
    free(group);
    return SETTING_IGNORED;
}

// `listed` is such as "0x4 (min: 0x0, max: 0xff)".
static bool was_parsed(const char *value, const char *listed, struct error *why) {
    char *end;
    uint64_t wanted = strtoull(value, &end, 0), parsed = strtoull(listed, NULL, 0), bytes;
    struct error no_size;
    if (*end && parse_size(value, &bytes, &no_size))
        return error_set(why, "glibc takes no suffix or fraction; write %" PRIu64, bytes);
    if (*end || !*value)
        return error_set(why, "glibc needs a whole number, and tunables in the form "
                              "NAME=VALUE:NAME=VALUE");
    return wanted == parsed || error_set(why, "glibc keeps it at %s", listed);
}

static const char *advice_for(const char *name) {
    static const char *const advice[][2] = {
        {"hugetlb", "1 needs the kernel's transparent huge pages, and more needs reserved ones"},
        {"check", "it needs libc_malloc_debug.so.0 as the allocator"},
        {"tcache_count", "the most that it takes is 65535"},
    };
    for (size_t i = 0; i < COUNT_OF(advice); i++)
        if (text_equal(name, advice[i][0])) return advice[i][1];
    return "try a smaller one";
}

static bool heap_obeys(const struct asking *asking, const char *name, const char *value,
                       struct error *why) {
    // Alone, so that no other tunable can hide its effect.
    char *alone = xformat(GLIBC_VARIABLE "=" MALLOC_PREFIX "%s=%s", name, value);
    char *answer = ask(asking, (const char *[]){name, value, NULL}, (const char *[]){alone, NULL});
    bool obeys = !answer || !strstr(answer, "in force: no");
    free(answer);
    free(alone);
    return obeys ||
           error_set(why, "glibc's malloc does not act on that value; %s", advice_for(name));
}

enum setting_state check_glibc(const struct asking *asking, const struct setting *setting,
                               struct error *why) {
    const char *name = glibc_tunable_of(setting->variable);
    if (!name) name = setting->name;
    char *answer = ask_loader(asking, (const char *[]){"--list-tunables", NULL});
    // A tunable that holds an empty string has nothing after its colon.
    struct facts tunables = answer_facts(answer, "", ":");
    const char *listed = facts_get(&tunables, name);
    enum setting_state state = SETTING_IN_FORCE;
    if (!facts_get(&tunables, MALLOC_PREFIX "arena_max")) {
        error_format(why, "this glibc does not list its tunables");
        state = SETTING_UNCHECKED;
    } else if (!listed) {
        state = no_such_tunable(name, &tunables, why);
    } else if (text_starts_with(name, MALLOC_PREFIX) &&
               !(was_parsed(setting->value, listed + 1, why) &&
                 heap_obeys(asking, name + strlen(MALLOC_PREFIX), setting->value, why))) {
        state = SETTING_IGNORED;
    }
    facts_free(&tunables);
    free(answer);
    return state;
}
