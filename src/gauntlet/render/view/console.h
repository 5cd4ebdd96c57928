// Text for a terminal. Whatever is passed in is made printable first.
#pragma once

#include "render/view/presentation.h"
#include "render/view/table.h"

enum emphasis { EMPHASIS_NONE, EMPHASIS_BOLD };

void console_put(struct buffer *out, const char *text, enum tone tone, enum emphasis emphasis,
                 const struct style *style);

// A paragraph that fits the width, with a final newline. It starts with `label` (or NULL) in the
// given tone, and its later lines are then indented.
void console_paragraph(struct buffer *out, const char *label, enum tone tone, const char *text,
                       enum emphasis emphasis, const struct style *style);

// Lines of a program's output, set off by a rule. Long ones are folded, never cut.
void console_quote(struct buffer *out, const char *lines, const struct style *style);

size_t console_lines(const struct buffer *text);
