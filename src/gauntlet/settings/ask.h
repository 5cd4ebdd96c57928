// Asks an allocator's library about its settings, in a small program of the tool's own:
//   ask.c       runs that program, and reads its answers
//   glibc.c     knows how glibc answers
//   peers.c     knows how gtmalloc, jemalloc, mimalloc and tcmalloc do
//   mentions.c  looks for a variable's name in files
#pragma once

#include "model/facts.h"
#include "process/workspace.h"
#include "settings/setting.h"

// In rising order of what is known against a setting.
enum setting_state { SETTING_IN_FORCE, SETTING_UNCHECKED, SETTING_IGNORED };

struct asking {
    struct workspace *workspace;
    const char *library;
    const string_list *variables; // those that the measured program gets
};

// Runs gauntlet-ask with the library preloaded. Returns what it printed on both streams, or NULL if
// it could not run. `words` are its arguments, and `changes` assignments; each ends with NULL.
char *ask(const struct asking *asking, const char *const *words, const char *const *changes);
// Likewise for the dynamic loader, with no preload.
char *ask_loader(const struct asking *asking, const char *const *words);

// The lines of an answer, which may be NULL, that end in PREFIX KEY SEPARATOR VALUE.
struct facts answer_facts(const char *answer, const char *prefix, const char *separator);

// Which allocator the library is: "glibc", "jemalloc" and so on. NULL for one that cannot be asked.
const char *ask_allocator(const struct asking *asking);

// Whether all of the text is a number. 0x and, for a whole number, a leading 0 set the base.
bool setting_number(const char *text, double *number);

// Says that there is no such setting, and names the nearest key, with `prefix` before it.
enum setting_state no_such_setting(const char *allocator, const char *name, const char *prefix,
                                   const struct facts *known, struct error *why);

// Each says why, unless the setting is in force.
typedef enum setting_state setting_checker(const struct asking *asking,
                                           const struct setting *setting, struct error *why);
setting_checker check_glibc, check_gtmalloc, check_jemalloc, check_mimalloc, check_tcmalloc;

// The tunable that one of glibc's older variables, such as MALLOC_ARENA_MAX, stands for; or NULL.
const char *glibc_tunable_of(const char *variable);
// Adds those variables as keys.
void glibc_add_variables(struct facts *variables);

// Whether the file holds the text anywhere. False for one of more than `most_bytes`.
bool file_mentions(const char *path, const char *text, size_t most_bytes);
// The same for a program or library, together with all that it is linked with.
bool code_mentions(const struct asking *asking, const char *path, const char *text);
// Adds as keys the strings in a file that begin with `prefix`.
void file_strings(const char *path, const char *prefix, struct facts *strings);
