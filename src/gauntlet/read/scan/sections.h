// The headings above the current line, other than those that surely name a side, such as "After".
// They may name variants ("# my branch") or only arrange a document, which the reader settles once
// it has seen whether one benchmark appears under two of them.
#pragma once

#include "read/scan/heading.h"
#include "read/scan/lines.h"

// "#", "##", "###" or deeper, and any other heading.
enum { SECTION_LEVELS = 4 };
// Starts a heading that is on the level of the last side's, and so takes its place.
#define ENDS_SIDE '\n'

// Zeroed, there are none.
struct sections {
    char *headings[SECTION_LEVELS]; // NULL where there is none
    bool seen_any;
    bool may_be_comments; // in this format, a line that starts with "#" is often a remark
    size_t side_level;    // plus one; 0 before any side
};

// Takes in the current line, which heading_parse found to be of that kind and name.
void sections_notice(struct sections *sections, const struct lines *lines, enum heading kind,
                     const char *name);
void sections_free(struct sections *sections);
