#include "proof/wrappers.h"

#include "base/text.h"
#include "process/command.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_among(const char *program, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(basename(program), names[i])) return true;
    return false;
}

// These take their own options and then a command line.
static bool is_prefix(const char *program) {
    static const char *const names[] = {"env",    "nice", "nohup", "setsid", "timeout", "taskset",
                                        "stdbuf", "time", "chrt",  "ionice", "numactl", "setarch"};
    return is_among(program, names, COUNT_OF(names));
}

bool is_wrapper(const char *program) {
    static const char *const others[] = {"sh",   "bash",    "dash",     "ksh",
                                         "zsh",  "busybox", "xargs",    "flock",
                                         "make", "dirname", "basename", "readlink"};
    return is_prefix(program) || is_among(program, others, COUNT_OF(others));
}

// Whether this word of env's, after the one before it, takes LD_PRELOAD away or replaces it.
static bool drops_preload(const char *before, const char *word) {
    bool clears = word[0] == '-' && (!word[1] || word[1 + strspn(word + 1, "v")] == 'i');
    bool unsets = text_equal(before, "-u") || text_equal(before, "--unset");
    return clears || text_equal(word, "--ignore-environment") ||
           text_equal(word, unsets ? "LD_PRELOAD" : "-uLD_PRELOAD") ||
           text_equal(word, "--unset=LD_PRELOAD") || text_starts_with(word, "LD_PRELOAD=");
}

// The path of the program that the word names, or NULL.
static char *as_program(const char *word) {
    char *path = *word == '-' ? NULL : program_find(word, NULL);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

// A wrapper's options are not parsed: the first word that names a program is taken for its command.
bool wrappers_follow(char *const *words, size_t count, char **program, struct error *why) {
    *program = program_find(words[0], NULL);
    for (size_t i = 1; i < count && *program && is_prefix(*program); i++) {
        if (text_equal(basename(*program), "env") && drops_preload(words[i - 1], words[i]))
            return error_set(why, "with those options, env drops LD_PRELOAD before it starts the "
                                  "program; put env and its options before gauntlet");
        char *next = as_program(words[i]);
        if (next) string_set(program, next);
        free(next);
    }
    return true;
}
