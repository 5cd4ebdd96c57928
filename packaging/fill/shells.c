// Each template in completions/ completes these kinds of value: allocators, commands, files,
// folders, suites, and text, for which it offers nothing.
#include "parts.h"

static const char *kind_of_value(const struct option_spec *spec) {
    static const char *const kinds[][2] = {
        {"COMMAND", "commands"}, {"SHELL", "commands"},   {"FILE", "files"},
        {"DIR", "folders"},      {"NAME|FILE", "suites"},
    };
    if (spec == &option_specs[OPTION_ALLOCATOR]) return "allocators";
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(spec->argument, kinds[i][0])) return kinds[i][1];
    return "text";
}

// The WORD of "[=WORD]".
static void put_optional_word(struct buffer *out, const struct option_spec *spec) {
    buffer_append(out, spec->argument + strlen("[="), strlen(spec->argument) - strlen("[=]"));
}

// The first sentence of `text`, for use inside single quotes, with a backslash before each of
// `special`.
static void put_summary(struct buffer *out, const char *text, const char *special) {
    for (; *text && !(*text == '.' && (!text[1] || text[1] == ' ')); text++) {
        if (strchr(special, *text)) buffer_putc(out, '\\');
        if (*text == '\'') buffer_puts(out, "'\\'");
        if (*text != '`') buffer_putc(out, *text);
    }
}

static void put_bash_words(struct buffer *out, const struct option_spec *spec) {
    buffer_printf(out, " --%s", spec->name);
    if (spec->letter) buffer_printf(out, " -%c", spec->letter);
    if (!argument_is_optional(spec)) return;
    buffer_printf(out, " --%s=", spec->name);
    put_optional_word(out, spec);
}

void bash_tables(struct buffer *out) {
    buffer_puts(out, "_gauntlet_commands() {\n    echo");
    each_command(command) buffer_printf(out, " %s", command->name);
    buffer_puts(out, "\n}\n\n_gauntlet_options() {\n    case $1 in\n");
    each_command(command) {
        buffer_printf(out, "    %s) echo", command->name);
        each_option(spec) {
            if (spec->commands & command->bit) put_bash_words(out, spec);
        }
        buffer_puts(out, " ;;\n");
    }
    buffer_puts(out, "    esac\n}\n\n_gauntlet_kind_of_value() {\n    case $1 in\n");
    each_option(spec) {
        if (!spec->argument || argument_is_optional(spec)) continue;
        buffer_printf(out, "    --%s", spec->name);
        if (spec->letter) buffer_printf(out, " | -%c", spec->letter);
        buffer_printf(out, ") echo %s ;;\n", kind_of_value(spec));
    }
    buffer_puts(out, "    esac\n}\n");
}

// A line for _arguments, for the long name or for the letter.
static void put_zsh_option(struct buffer *out, const struct option_spec *spec, bool is_long) {
    if (is_long)
        buffer_printf(out, "        '*--%s%s[", spec->name,
                      argument_is_optional(spec) ? "=-"
                      : spec->argument           ? "="
                                                 : "");
    else
        buffer_printf(out, "        '*-%c%s[", spec->letter, spec->argument ? "+" : "");
    put_summary(out, spec->help, "\\[]");
    buffer_putc(out, ']');
    if (argument_is_optional(spec)) {
        buffer_puts(out, "::value:(");
        put_optional_word(out, spec);
        buffer_putc(out, ')');
    } else if (spec->argument) {
        buffer_putc(out, ':');
        put_summary(out, spec->argument, "\\:");
        buffer_printf(out, ":{_gauntlet_values %s}", kind_of_value(spec));
        for (const char *at = spec->argument; (at = strchr(at, ' ')); at++)
            buffer_puts(out, ":value: ");
    }
    buffer_puts(out, "'\n");
}

void zsh_tables(struct buffer *out) {
    buffer_puts(out, "_gauntlet_commands() {\n    reply=(\n");
    each_command(command) {
        buffer_printf(out, "        '%s:", command->name);
        put_summary(out, command->summary, "\\");
        buffer_puts(out, "'\n");
    }
    buffer_puts(out, "    )\n}\n\n_gauntlet_options() {\n    case $1 in\n");
    each_command(command) {
        buffer_printf(out, "    %s) reply=(\n", command->name);
        each_option(spec) {
            if (!(spec->commands & command->bit)) continue;
            put_zsh_option(out, spec, true);
            if (spec->letter) put_zsh_option(out, spec, false);
        }
        buffer_puts(out, "    ) ;;\n");
    }
    buffer_puts(out, "    *) return 1 ;;\n    esac\n}\n");
}

static void put_fish_option(struct buffer *out, const struct option_spec *spec) {
    buffer_puts(out, "complete -c gauntlet -n '__gauntlet_takes_options");
    each_command(command) {
        if (spec->commands & command->bit) buffer_printf(out, " %s", command->name);
    }
    buffer_printf(out, "' -l %s", spec->name);
    if (spec->letter) buffer_printf(out, " -s %c", spec->letter);
    if (argument_is_optional(spec)) {
        buffer_puts(out, " -f -a ");
        put_optional_word(out, spec);
    } else if (spec->argument) {
        buffer_printf(out, " -x -a '(__gauntlet_values %s)'", kind_of_value(spec));
    }
    buffer_puts(out, " -d '");
    put_summary(out, spec->help, "\\");
    buffer_puts(out, "'\n");
}

void fish_tables(struct buffer *out) {
    each_command(command) {
        buffer_printf(out, "complete -c gauntlet -n __gauntlet_needs_command -a %s -d '",
                      command->name);
        put_summary(out, command->summary, "\\");
        buffer_puts(out, "'\n");
    }
    each_option(spec) put_fish_option(out, spec);
}
