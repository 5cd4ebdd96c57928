#include "parts.h"

// Text in `backquotes` becomes bold.
static void put_text(struct buffer *out, const char *text) {
    for (; *text; text++) {
        if (strchr("\\*_", *text)) buffer_putc(out, '\\');
        buffer_putc(out, (char)(*text == '`' ? '*' : *text));
    }
}

void man_synopsis(struct buffer *out) {
    each_command(command) {
        for (size_t i = 0; i < COUNT_OF(command->usages) && command->usages[i]; i++) {
            buffer_printf(out, "*gauntlet %s* ", command->name);
            put_text(out, command->usages[i]);
            buffer_puts(out, "++\n");
        }
    }
}

void man_commands(struct buffer *out) {
    each_command(command) {
        buffer_printf(out, "## %s\n\n", command->name);
        put_text(out, command->description);
        buffer_puts(out, "\n\n");
    }
}

static void put_option(struct buffer *out, const struct option_spec *spec) {
    if (spec->letter) buffer_printf(out, "*-%c*, ", spec->letter);
    buffer_printf(out, "*--%s*", spec->name);
    if (spec->argument)
        buffer_printf(out, argument_is_optional(spec) ? "%s" : " _%s_", spec->argument);
    buffer_puts(out, "\n\t");
    put_text(out, spec->help);
    const char *separator = " (";
    each_command(command) {
        if (!(spec->commands & command->bit)) continue;
        buffer_printf(out, "%s%s", separator, command->name);
        separator = ", ";
    }
    buffer_puts(out, ")\n\n");
}

void man_options(struct buffer *out) {
    const char *group = NULL;
    each_option(spec) {
        if (!text_equal(group, spec->group)) buffer_printf(out, "## %s\n\n", spec->group);
        group = spec->group;
        put_option(out, spec);
    }
}

void man_examples(struct buffer *out) {
    each_command(command) {
        for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i].command; i++) {
            put_text(out, command->examples[i].purpose);
            buffer_puts(out, ":\n\n\t```\n\t");
            for (const char *at = command->examples[i].command; *at; at++) {
                buffer_putc(out, *at);
                if (*at == '\\') buffer_putc(out, '\\');
                if (*at == '\n') buffer_putc(out, '\t');
            }
            buffer_puts(out, "\n\t```\n\n");
        }
    }
}
