#include "process/command.h"

#include "base/text.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

static bool needs_shell(const char *text, const char *syntax, size_t length, struct error *error) {
    return error_set(error,
                     "`%.*s` in `%s` is shell syntax, and there is no shell unless asked for; add "
                     "--shell sh, or quote it to pass it on as it is",
                     (int)length, syntax, text);
}

static bool is_expansion(const char *at) {
    return *at == '`' || (*at == '$' && at[1] &&
                          (isalpha((unsigned char)at[1]) || isdigit((unsigned char)at[1]) ||
                           strchr("_{($?", at[1])));
}

// Reads the word at *cursor.
static bool parse_word(const char *text, const char **cursor, struct buffer *word,
                       struct error *error) {
    const char *at = *cursor;
    if (*at == '~' || *at == '#') return needs_shell(text, at, 1, error);
    char quote = 0;
    for (; *at && (quote || !isspace((unsigned char)*at)); at++) {
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (quote != '\'' && text_starts_with(at, "\\\n"))
            at++;
        else if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1]))))
            buffer_putc(word, *++at);
        else if ((quote != '\'' && is_expansion(at)) || (!quote && strchr("|&;<>()*", *at)))
            return needs_shell(text, at, 1, error);
        else
            buffer_putc(word, *at);
    }
    if (quote) return error_set(error, "`%s` opens a quote (%c) and never closes it", text, quote);
    *cursor = at;
    return true;
}

// Passes blanks, and line ends that a backslash continues.
static const char *skip_gap(const char *at, bool *new_line) {
    for (;; at++) {
        if (text_starts_with(at, "\\\n"))
            at++;
        else if (isspace((unsigned char)*at))
            *new_line |= *at == '\n';
        else
            return at;
    }
}

static bool split_words(const char *text, string_list *words, struct error *error) {
    bool new_line = false;
    for (const char *at = text; *(at = skip_gap(at, &new_line)); new_line = false) {
        if (new_line && words->count)
            return error_set(error,
                             "`%.*s` starts a new line, and there is no shell unless asked for; "
                             "add --shell sh for several commands, or end the line before with \\",
                             (int)strcspn(at, "\n"), at);
        struct buffer word = {0};
        bool parsed = parse_word(text, &at, &word, error);
        vector_push(words, buffer_take(&word));
        if (!parsed) return false;
    }
    if (!words->count) return error_set(error, "a command is empty; name a program to run");
    const char *first = words->items[0];
    size_t name = 0;
    while (isalnum((unsigned char)first[name]) || first[name] == '_') name++;
    if (name && first[name] == '=') return needs_shell(text, first, name + 1, error);
    return true;
}

bool command_parse(const char *text, const char *shell, struct command *command,
                   struct error *error) {
    *command = (struct command){.text = xstrdup(text), .in_shell = shell != NULL};
    if (!split_words(shell ? shell : text, &command->words, error)) {
        command_free(command);
        return false;
    }
    if (shell) {
        string_list_add(&command->words, "-c");
        string_list_add(&command->words, text);
    }
    return true;
}

struct command command_of_words(char *const *words, size_t count) {
    struct command command = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        if (i) buffer_putc(&text, ' ');
        text_append_shell_word(&text, words[i]);
        string_list_add(&command.words, words[i]);
    }
    command.text = buffer_take(&text);
    return command;
}

void command_free(struct command *command) {
    free(command->text);
    free(command->template);
    string_list_free(&command->words);
    *command = (struct command){0};
}

void command_list_free(command_list *commands) {
    vector_each(command, commands) command_free(command);
    vector_free(commands);
}

const struct command *command_for(const command_list *commands, size_t build) {
    if (!commands->count) return NULL;
    return &commands->items[build < commands->count ? build : 0];
}

char *command_program(const struct command *command) {
    string_list script = {0};
    if (command->in_shell) {
        char *text = xstrdup(command->text);
        for (char *rest = text, *word; (word = strsep(&rest, " \t\n;|&<>()"));)
            if (*word) string_list_add(&script, word);
        free(text);
    }
    const string_list *words = script.count ? &script : &command->words;
    char **word = words->items;
    while (word < vector_last(words) &&
           (text_equal(basename(*word), "env") || text_equal(*word, "exec") || strchr(*word, '=')))
        word++;
    char *program = xstrdup(**word == '-' || strchr(*word, '=') ? words->items[0] : *word);
    string_list_free(&script);
    return program;
}

bool command_mentions(const struct command *command, const char *placeholder) {
    if (!command) return false;
    vector_each(word, &command->words)
        if (strstr(*word, placeholder)) return true;
    return false;
}

// The quote that is open at `end` of a shell's script, or 0.
static char open_quote(const char *script, const char *end) {
    char quote = 0;
    for (const char *at = script; at < end; at++) {
        if (*at == '\\' && quote != '\'')
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '\'' || *at == '"'))
            quote = *at;
    }
    return quote;
}

void command_append_value(struct buffer *script, const char *value) {
    const char *so_far = buffer_text(script);
    char quote = open_quote(so_far, so_far + script->length);
    struct buffer word = {0};
    text_append_shell_word(&word, value);
    if (quote && !text_equal(word.data, value))
        buffer_printf(script, "%c%s%c", quote, word.data, quote);
    else
        buffer_puts(script, word.data);
    buffer_free(&word);
}

static char *expand_word(const char *word, bool is_script, const struct placeholders *values) {
    struct buffer expanded = {0};
    for (const char *at = word; *at; at++) {
        const char *value = text_starts_with(at, "{dir}")     ? values->dir
                            : text_starts_with(at, "{ready}") ? values->ready
                                                              : NULL;
        bool is_shell_variable = is_script && at > word && at[-1] == '$';
        if (!value || is_shell_variable) {
            buffer_putc(&expanded, *at);
            continue;
        }
        if (is_script)
            command_append_value(&expanded, value);
        else
            buffer_puts(&expanded, value);
        at += strcspn(at, "}");
    }
    return buffer_take(&expanded);
}

string_list command_expand(const struct command *command, const struct placeholders *values) {
    string_list words = {0};
    vector_each(word, &command->words) {
        bool is_script = command->in_shell && word == vector_last(&command->words);
        vector_push(&words, expand_word(*word, is_script, values));
    }
    return words;
}

void program_not_found(const char *name, struct error *error) {
    if (strchr(name, ' '))
        error_format(error,
                     "cannot start %s: not found in PATH; after --, give the program and its "
                     "arguments as separate words",
                     name);
    else if (access(name, X_OK) == 0)
        error_format(error, "cannot start %s: not found in PATH; for the one here, write ./%s",
                     name, name);
    else
        error_format(error, "cannot start %s: not found in PATH; install it, or give its path",
                     name);
}

char *program_find(const char *name, const char *search) {
    if (strchr(name, '/')) return xstrdup(name);
    if (!search) search = getenv("PATH");
    if (!search) search = "/bin:/usr/bin";
    for (const char *at = search;; at++) {
        int length = (int)strcspn(at, ":");
        char *path = length ? xformat("%.*s/%s", length, at, name) : xformat("./%s", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
        at += length;
        if (!*at) return NULL;
    }
}
