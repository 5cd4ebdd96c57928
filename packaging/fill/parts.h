// Text made from the tool's tables of commands and options, for the templates' @NAME@ lines.
#pragma once

#include "base/text.h"
#include "cli/commands.h"

#define each_command(command)                                                                      \
    for (const struct cli_command *const *at_ = cli_commands, *(command); ((command) = *at_); at_++)
#define each_option(spec)                                                                          \
    for (const struct option_spec *(spec) = option_specs; (spec) < option_specs + OPTION_COUNT;    \
         (spec)++)

static inline bool argument_is_optional(const struct option_spec *spec) {
    return spec->argument && text_starts_with(spec->argument, "[=");
}

// In scdoc's markup.
void man_synopsis(struct buffer *out);
void man_commands(struct buffer *out);
void man_options(struct buffer *out);
void man_examples(struct buffer *out);

void bash_tables(struct buffer *out);
void zsh_tables(struct buffer *out);
void fish_tables(struct buffer *out);
