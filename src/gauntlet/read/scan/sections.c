#include "read/scan/sections.h"

#include "base/text.h"

// "Run 2" and "second run" head more samples of the same variant.
static bool counts_runs(const char *name) {
    static const char runs[] = "run round iteration trial repeat repetition attempt pass try";
    char *first = xstrndup(name, strcspn(name, " #0123456789"));
    const char *last = strrchr(name, ' ');
    bool counts = word_among(first, runs) && strpbrk(name, "0123456789");
    char *lead = xstrndup(name, last ? (size_t)(last - name) : 0);
    counts |= last && word_among(last + 1, runs) &&
              word_among(lead, "first second third fourth fifth 1st 2nd 3rd 4th 5th another");
    free(first);
    free(lead);
    return counts;
}

void sections_notice(struct sections *sections, const struct lines *lines, enum heading kind,
                     const char *name) {
    size_t marks = strspn(skip_blanks(lines->text), "#"), last = SECTION_LEVELS - 1;
    if (kind == NOT_A_HEADING) { // but Markdown's may be of any length
        name = skip_blanks(lines->text) + marks;
        if (!marks || !is_blank(*name) || sections->may_be_comments) return;
        name = skip_blanks(name);
    }
    size_t level = !marks ? last : marks < last ? marks - 1 : last - 1;
    // A benchmark's own output can look like a heading, but it comes straight after other text.
    bool stands_out = marks || lines->after_gap || strspn(lines->text, "=*-") > 1;
    if (kind != HEADING_SIDE && (!stands_out || word_among(name, "PASS FAIL ok"))) return;
    for (size_t deeper = level; deeper <= last; deeper++)
        string_set(&sections->headings[deeper], NULL);
    sections->seen_any = true;
    if (kind == HEADING_SIDE)
        sections->side_level = level + 1;
    else if (!counts_runs(name))
        sections->headings[level] =
            level < sections->side_level && (marks || kind == HEADING_MARKED)
                ? xformat("%c%s", ENDS_SIDE, name)
                : xstrdup(name);
}

void sections_free(struct sections *sections) {
    for (size_t level = 0; level < SECTION_LEVELS; level++)
        string_set(&sections->headings[level], NULL);
    sections->side_level = 0;
}
