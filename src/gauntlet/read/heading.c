#include "read/heading.h"

#include "read/lines.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_HEADING = 80, MOST_BARE_WORDS = 4, MOST_MARKED_WORDS = 8 };

static bool is_plain(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" -_+/.", *at)) return false;
    return isalpha((unsigned char)*name) && name[strlen(name) - 1] != '.';
}

static bool names_a_side(const char *name, bool marked) {
    char first[LONGEST_HEADING + 1] = "";
    size_t length = strcspn(name, " ");
    memcpy(first, name, length);
    if (word_among(first, "before after unpatched patched")) return true;
    if (!marked && name[length]) return false;
    return word_among(first, "old new base baseline master main vanilla with without");
}

enum heading heading_parse(const char *line, struct buffer *name) {
    line = skip_blanks(line);
    size_t length = strnlen(line, LONGEST_HEADING + 1);
    if (length > LONGEST_HEADING) return NOT_A_HEADING;
    const char *start = line + strspn(line, "=#*-_ \t"), *end = line + length;
    while (end > start && strchr("=#*-_: \t", end[-1])) end--;
    if (start == end) return NOT_A_HEADING;
    bool marked = *end || *line == '#';

    const char *text = squeeze(name, start, (size_t)(end - start));
    size_t words = 1;
    for (const char *at = text; *at; at++) words += *at == ' ';
    if (marked ? words > MOST_MARKED_WORDS : words > MOST_BARE_WORDS || !is_plain(text))
        return NOT_A_HEADING;
    if (names_a_side(text, marked)) return HEADING_SIDE;
    return marked ? HEADING_MARKED : HEADING_BARE;
}
