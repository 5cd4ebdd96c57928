#include "cli/help.h"

#include "base/text.h"

enum { WIDTH = 80, HELP_COLUMN = 28 };

// Fills lines from `indent` to the right edge. The cursor is at `column`.
static void print_wrapped(FILE *out, const char *text, int column, int indent) {
    for (const char *word = text; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " \n");
        if (column > indent && column + 1 + length > WIDTH) column = fprintf(out, "\n") - 1;
        int gap = column < indent ? indent - column : column > indent;
        column += fprintf(out, "%*s%.*s", gap, "", length, word);
        for (word += length; *word == '\n'; word++) column = fprintf(out, "\n") - 1;
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const struct option_spec *spec) {
    int column = spec->letter ? fprintf(out, "  -%c, --%s", spec->letter, spec->name)
                              : fprintf(out, "      --%s", spec->name);
    if (spec->argument)
        column +=
            fprintf(out, text_starts_with(spec->argument, "[=") ? "%s" : " %s", spec->argument);
    if (column + 2 > HELP_COLUMN) column = fprintf(out, "\n") - 1;
    print_wrapped(out, spec->help, column, HELP_COLUMN);
}

void help_command(FILE *out, const struct cli_command *command) {
    for (size_t i = 0; i < COUNT_OF(command->usages) && command->usages[i]; i++)
        fprintf(out, "%s gauntlet %s%s%s\n", i ? "      " : "Usage:", command->name,
                *command->usages[i] ? " " : "", command->usages[i]);
    fputc('\n', out);
    print_wrapped(out, command->description, 0, 0);

    const char *group = NULL;
    for (const struct option_spec *spec = option_specs; spec < option_specs + OPTION_COUNT;
         spec++) {
        if (!(spec->commands & command->bit)) continue;
        if (!text_equal(group, spec->group)) fprintf(out, "\n%s:\n", spec->group);
        group = spec->group;
        print_option(out, spec);
    }
    for (size_t i = 0; i < COUNT_OF(command->examples) && command->examples[i].command; i++)
        fprintf(out, "\n%s  # %s\n  %s\n", i ? "" : "Examples:\n", command->examples[i].purpose,
                command->examples[i].command);
}

void help_overview(FILE *out) {
    fputs("Usage: gauntlet COMMAND [OPTIONS]\n\n"
          "Races allocators, builds and kernels on your own program or server.\n\nCommands:\n",
          out);
    for (const struct cli_command *const *command = cli_commands; *command; command++)
        fprintf(out, "  %-12s%s\n", (*command)->name, (*command)->summary);
    fputs("\nTo begin:\n  gauntlet compare -- PROGRAM [ARG...]\n\n"
          "`gauntlet COMMAND --help` gives a command's options and examples, and\n"
          "`gauntlet --version` the version.\n\n",
          out);
    print_wrapped(out,
                  "Exit status: 0 done; 1 a variant failed or could not be verified; 2 wrong usage "
                  "or unreadable input; 3 the gate found a regression; 4 the gate could not tell; "
                  "128 plus the signal when interrupted.",
                  0, 0);
}
