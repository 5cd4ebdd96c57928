// A command to run: its words, and the text that the user knows it by. Zeroed, it is absent.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

struct command {
    char *text;
    char *template; // the text before a sweep's values were filled in; or NULL
    string_list words;
    bool in_shell; // the last word is a script for the shell that the others name
};
typedef VECTOR(struct command) command_list;

// Splits text at blanks, with a shell's quotes and backslashes, and refuses any other shell syntax.
// If `shell` is not NULL, it gets the text as it is, after -c.
bool command_parse(const char *text, const char *shell, struct command *command,
                   struct error *error);
// Takes the words as they are.
struct command command_of_words(char *const *words, size_t count);
void command_free(struct command *command);
void command_list_free(command_list *commands);

// The command for a build, from a list that has one for all or one for each. NULL if it is empty.
const struct command *command_for(const command_list *commands, size_t build);

// The program that does its work, as far as its words tell: it looks past `env` and its settings.
NEVER_NULL char *command_program(const struct command *command);

// Whether a placeholder, such as "{ready}", occurs in it.
bool command_mentions(const struct command *command, const char *placeholder);

// What stands for {dir} and {ready}. One that is NULL is left as it is written.
struct placeholders {
    const char *dir, *ready;
};

// Adds a value to a command's text so that it stays literal, whichever quote is open there.
void command_append_value(struct buffer *script, const char *value);

// The words with placeholders filled in. A value stays text, in a shell's script too.
string_list command_expand(const struct command *command, const struct placeholders *values);

// The file that a shell would run for this name, or NULL. `search` is a PATH, or NULL for ours.
char *program_find(const char *name, const char *search);
// Says so, with the likely fix.
void program_not_found(const char *name, struct error *error);
