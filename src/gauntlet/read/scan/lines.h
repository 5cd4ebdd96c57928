// Steps through decoded text, and undoes what mail, Markdown, terminals and web pages do to a line.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <stdbool.h>

struct lines {
    const char *next, *end;
    bool keep_quotes; // a leading ">" is data

    // The current line. It has no quoting, colour codes or trailing space; odd spaces are plain
    // ones, and a Markdown fence is empty. Indentation stays. Cut at MOST_LINE_BYTES.
    const char *text;
    const char *start; // where it begins in the whole text
    size_t number;     // from 1
    unsigned depth;    // of its quoting
    bool after_gap;    // it is the first line, or follows an empty one

    VECTOR(char *) words; // after lines_split
    struct buffer storage, word_storage;
};

struct lines lines_over(const struct buffer *text);
bool lines_next(struct lines *lines);
// Fills `words` from the current line, and returns their count.
size_t lines_split(struct lines *lines);
void lines_free(struct lines *lines);

static inline bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

static inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline const char *skip_blanks(const char *text) {
    while (is_blank(*text)) text++;
    return text;
}

// What follows `phrase` and any blanks, if `text` begins with it; else NULL. A space in the phrase
// stands for any run of blanks.
const char *after_phrase(const char *text, const char *phrase);
// Whether `word` is in the list, which has a space between words. Letter case does not count.
bool word_among(const char *word, const char *list);
// Sets `buffer` to the text, trimmed and with single spaces, and returns it. Names pass through
// here, so that they are the same whether or not a file's spaces were collapsed.
const char *squeeze(struct buffer *buffer, const char *text, size_t length);
// The number of runs of dashes in a line that holds nothing else; otherwise 0.
size_t count_rules(const char *text);
