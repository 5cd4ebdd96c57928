#include "cli/arguments.h"

#include "base/text.h"
#include "cli/commands.h"

static bool unknown_option(const struct cli_command *command, const char *word, const char *name,
                           struct error *error) {
    const char *names[OPTION_COUNT], *nearest = NULL;
    size_t count = 0;
    for (const struct option_spec *spec = option_specs; spec < option_specs + OPTION_COUNT;
         spec++) {
        if (spec->commands & command->bit) names[count++] = spec->name;
        if (!(spec->commands & command->bit) && text_equal(spec->name, name))
            return error_set(error, "`gauntlet %s` does not take --%s; see `gauntlet %s --help`",
                             command->name, name, command->name);
    }
    if (strlen(name) > 1) nearest = text_nearest(name, names, count);
    for (size_t i = 0; i < count && !nearest && strlen(name) > 2; i++)
        if (strstr(names[i], name)) nearest = names[i];
    int length = (int)strcspn(word, "=");
    if (nearest)
        return error_set(error, "unknown option %.*s; did you mean --%s?", length, word, nearest);
    bool takes_program = command->bit & (FOR_COMPARE | FOR_BLAME);
    return error_set(error, "unknown option %.*s; %ssee `gauntlet %s --help`", length, word,
                     takes_program ? "if it is the program's, put -- before the program, or else "
                                   : "",
                     command->name);
}

static const struct option_spec *find_option(const struct cli_command *command, char letter,
                                             const char *name) {
    for (const struct option_spec *spec = option_specs; spec < option_specs + OPTION_COUNT; spec++)
        if (spec->commands & command->bit &&
            (letter ? spec->letter == letter : text_equal(spec->name, name)))
            return spec;
    return NULL;
}

// Reads the option at **cursor, and moves to the last word that it takes.
static bool parse_option(struct arguments *arguments, const struct cli_command *command,
                         char ***cursor, struct error *error) {
    const char *word = **cursor, *start = word + (word[1] == '-' ? 2 : 1);
    bool is_long = word[1] == '-';
    size_t length = strcspn(start, "=");
    char *name = xstrndup(start, length);
    // "-runs" is more likely a slip for --runs than -r with the value "uns".
    bool is_slip = !is_long && length > 1 && find_option(command, 0, name);
    const struct option_spec *spec =
        is_slip ? NULL : find_option(command, (char)(is_long ? 0 : *start), name);
    if (!spec) unknown_option(command, word, name, error);
    free(name);
    if (!spec) return false;

    const char *rest = start + (is_long ? length : 1), *value = NULL;
    if (*rest) value = rest + (*rest == '=');
    if (value && !spec->argument) return error_set(error, "--%s takes no value", spec->name);
    enum option_id id = (enum option_id)(spec - option_specs);
    const char *wanted =
        spec->argument && !text_starts_with(spec->argument, "[=") ? spec->argument : NULL;
    do {
        if (!value && wanted) {
            value = *++*cursor;
            if (!value || text_equal(value, "--"))
                return error_set(error, "--%s needs %s: --%s %s", spec->name,
                                 strchr(spec->argument, ' ') ? "more values" : "a value",
                                 spec->name, spec->argument);
        }
        vector_push(&arguments->options, (struct given_option){id, value ? value : ""});
        value = NULL;
        wanted = wanted ? strchr(wanted + 1, ' ') : NULL;
    } while (wanted);
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct cli_command *command, char **argv,
                     struct error *error) {
    *arguments = (struct arguments){.argv = argv};
    char **word = argv + 2;
    for (; *word && !text_equal(*word, "--"); word++) {
        if ((*word)[0] == '-' && (*word)[1]) {
            if (!parse_option(arguments, command, &word, error)) return false;
        } else if (command->program_follows) {
            break;
        } else {
            vector_push(&arguments->operands, *word);
        }
    }
    for (word += text_equal(*word, "--"); *word; word++) {
        vector_push(&arguments->operands, *word);
        arguments->after_dashes++;
    }
    return true;
}

void arguments_free(struct arguments *arguments) {
    vector_free(&arguments->options);
    vector_free(&arguments->operands);
}

const char *option_value(const struct arguments *arguments, enum option_id id) {
    const char *value = NULL;
    vector_each(option, &arguments->options)
        if (option->id == id) value = option->value;
    return value;
}

void option_values(const struct arguments *arguments, enum option_id id, string_list *values) {
    vector_each(option, &arguments->options) {
        if (option->id == id) string_list_add(values, option->value);
    }
}

void option_items(const struct arguments *arguments, enum option_id id, string_list *items) {
    vector_each(option, &arguments->options) {
        if (option->id != id) continue;
        char *list = xstrdup(option->value);
        for (char *rest = list, *item; (item = strsep(&rest, ","));)
            string_list_add(items, item + strspn(item, " "));
        free(list);
    }
}

bool option_blame(enum option_id id, struct error *error) {
    error_prefix(error, "--%s: ", option_specs[id].name);
    return false;
}
