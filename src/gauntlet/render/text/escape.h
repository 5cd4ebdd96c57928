// Each appends text that stays text in its format, whatever bytes it holds.
#pragma once

#include "base/buffer.h"

// For element content and quoted attributes, in HTML and SVG.
void put_html(struct buffer *out, const char *text);
// The same, keeping line breaks, for <pre>.
void put_html_lines(struct buffer *out, const char *text);
// One line, safe in a paragraph, a list item or a table cell.
void put_markdown(struct buffer *out, const char *text);
// A whole field, which no spreadsheet takes for a formula.
void put_csv(struct buffer *out, const char *text);
// For a terminal or a plain file.
void put_printable(struct buffer *out, const char *text);
