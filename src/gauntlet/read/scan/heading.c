#include "read/scan/heading.h"

#include "read/scan/lines.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_HEADING = 80, MOST_BARE_WORDS = 4, MOST_MARKED_WORDS = 8 };

static bool is_plain(const char *name) {
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr(" -_+/.", *at)) return false;
    return isalpha((unsigned char)*name) && name[strlen(name) - 1] != '.';
}

static bool begins_with_one_of(const char *text, const char *words) {
    char first[LONGEST_HEADING + 1] = "";
    memcpy(first, text, strcspn(text, " :,"));
    return word_among(first, words);
}

static const char sure_sides[] = "before after unpatched patched";
static const char likely_sides[] = "old new base baseline master main vanilla with without";

enum heading heading_parse(const char *line, struct buffer *name) {
    line = skip_blanks(line);
    size_t length = strnlen(line, LONGEST_HEADING + 1);
    if (length > LONGEST_HEADING) return NOT_A_HEADING;
    const char *start = line + strspn(line, "=#*->_ \t"), *end = line + length;
    while (end > start && strchr("=#*-<_: \t", end[-1])) end--;
    if (start == end) return NOT_A_HEADING;
    bool marked = *end || *line == '#';

    const char *text = squeeze(name, start, (size_t)(end - start));
    size_t words = 1;
    for (const char *at = text; *at; at++) words += *at == ' ';
    bool is_short = words <= (marked ? MOST_MARKED_WORDS : MOST_BARE_WORDS);
    size_t first = strcspn(text, " :,");
    if (begins_with_one_of(text, sure_sides) && (marked || is_short || text[first] == ':')) {
        if (!is_short || text[first] == ':') buffer_truncate(name, first);
        return HEADING_SIDE;
    }
    if (!is_short || !(marked || is_plain(text))) return NOT_A_HEADING;
    // head and tail put "==> FILE <==" above each of several files.
    if (after_phrase(line, "==> ")) return HEADING_SIDE;
    if ((marked || words == 1) && begins_with_one_of(text, likely_sides)) return HEADING_SIDE;
    return marked ? HEADING_MARKED : HEADING_BARE;
}
