// POSIX extended patterns, matched a line at a time against what a program printed.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/vector.h"

#include <regex.h>

// Bytes that belong to someone else.
struct slice {
    const char *data;
    size_t size;
};

// Cuts the first line, with its newline, from `rest`. False when nothing is left.
bool slice_next_line(struct slice *rest, struct slice *line);

bool pattern_compile(regex_t *pattern, const char *text, struct error *error);

// Whether any line matches; LF, CR and NUL each end a line. Unless `group` is NULL, it gets the
// first group of the last match.
bool pattern_search(const regex_t *pattern, struct slice text, struct buffer *group);

typedef VECTOR(regex_t) pattern_list;

bool patterns_add(pattern_list *patterns, const char *text, struct error *error);
bool patterns_add_all(pattern_list *patterns, const string_list *texts, struct error *error);
void patterns_free(pattern_list *patterns);
