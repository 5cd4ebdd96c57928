#include "settings/ask.h"

#include "base/text.h"
#include "process/install.h"
#include "process/process.h"
#include "process/variables.h"

#include <ctype.h>
#include <dlfcn.h>
#include <math.h>
#include <sys/auxv.h>

#define ASKER_PART "lib/gauntlet/gauntlet-ask"

static char *run(const struct asking *asking, const char *program, const char *const *words,
                 const char *preload, const char *const *changes) {
    enum { PATIENCE_SECONDS = 20 };
    string_list line = {0}, variables = {0};
    string_list_add(&line, program);
    for (; words && *words; words++) string_list_add(&line, *words);
    variables_set_all(&variables, asking->variables);
    for (; changes && *changes; changes++) variables_set(&variables, *changes);
    variables_set(&variables, "LD_PRELOAD=");
    if (preload) variables_preload(&variables, preload);

    struct command command = command_of_words(line.items, line.count);
    struct process_setup setup = {
        .command = &command, .variables = &variables, .timeout = PATIENCE_SECONDS};
    struct process process;
    struct error ignored; // with no answer, the setting counts as one that cannot be checked
    char *answer = NULL;
    if (process_start(&process, asking->workspace, &setup, &ignored) &&
        process_wait(&process, asking->workspace, NULL, &ignored)) {
        struct buffer text = {0};
        capture_read(&process.out, 0, &text);
        capture_read(&process.err, 0, &text);
        answer = buffer_take(&text);
    }
    process_end(&process);
    command_free(&command);
    string_list_free(&variables);
    string_list_free(&line);
    return answer;
}

char *ask(const struct asking *asking, const char *const *words, const char *const *changes) {
    char *asker = install_path(ASKER_PART);
    char *preload = workspace_preloadable(asking->workspace, asking->library);
    char *answer = run(asking, asker, words, preload, changes);
    free(preload);
    free(asker);
    return answer;
}

char *ask_loader(const struct asking *asking, const char *const *words) {
    Dl_info loader;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives the address as a number
    if (!dladdr((void *)getauxval(AT_BASE), &loader)) return NULL;
    return run(asking, loader.dli_fname, words, NULL, NULL);
}

struct facts answer_facts(const char *answer, const char *prefix, const char *separator) {
    struct facts facts = {0};
    char *copy = xstrdup(answer ? answer : "");
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        line = strstr(line + strspn(line, " \t"), prefix);
        char *end = line ? strstr(line + strlen(prefix), separator) : NULL;
        if (!end) continue;
        *end = '\0';
        facts_set(&facts, line + strlen(prefix), end + strlen(separator));
    }
    free(copy);
    return facts;
}

const char *ask_allocator(const struct asking *asking) {
    static const char *const known[] = {"glibc", "gtmalloc", "jemalloc", "mimalloc", "tcmalloc"};
    char *answer = ask(asking, NULL, NULL);
    struct facts facts = answer_facts(answer, "", ": ");
    const char *name = NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (text_equal(facts_get(&facts, "allocator"), known[i])) name = known[i];
    facts_free(&facts);
    free(answer);
    // glibc also answers when the loader would not preload the library.
    bool stands_in =
        text_equal(name, "glibc") && !text_starts_with(basename(asking->library), "libc");
    return stands_in ? NULL : name;
}

bool setting_number(const char *text, double *number) {
    char *end;
    if (!isdigit((unsigned char)text[*text == '-' || *text == '+'])) return false;
    *number = *text == '-' ? (double)strtoll(text, &end, 0) : (double)strtoull(text, &end, 0);
    if (*end == '.') *number = strtod(text, &end);
    return !*end && isfinite(*number);
}

// How many of the words of `name`, which underscores part, are in `key`.
static size_t shared_words(const char *name, const char *key) {
    size_t shared = 0;
    char *copy = xstrdup(name);
    for (char *rest = copy, *word; (word = strsep(&rest, "_"));)
        shared += strlen(word) > 2 && strstr(key, word);
    free(copy);
    return shared;
}

// A misspelling if there is one. Otherwise words may be missing or out of order, as in max_arenas.
static const char *nearest_key(const char *name, const struct facts *known) {
    // One word in common counts twice, once from each side, and is not enough.
    size_t count = facts_count(known), most_shared = 2;
    const char **keys = xcalloc(count, sizeof *keys), *related = NULL;
    for (size_t i = 0; i < count; i++) {
        keys[i] = facts_key(known, i);
        if (strcasecmp(name, keys[i]) == 0) name = keys[i];
        size_t shared = shared_words(name, keys[i]) + shared_words(keys[i], name);
        if (shared <= most_shared) continue;
        most_shared = shared;
        related = keys[i];
    }
    const char *nearest = text_nearest(name, keys, count);
    free(keys);
    return nearest ? nearest : related;
}

enum setting_state no_such_setting(const char *allocator, const char *name, const char *prefix,
                                   const struct facts *known, struct error *why) {
    const char *nearest = nearest_key(name, known);
    if (nearest)
        error_format(why, "%s has no such setting; did you mean %s%s?", allocator, prefix, nearest);
    else
        error_format(why, "%s has no such setting; check the name in its manual", allocator);
    return SETTING_IGNORED;
}
