// The lines that people put above a block of results, such as "Before:" or "=== G2D ===".
#pragma once

#include "base/buffer.h"

// In order of how surely the line names a variant.
enum heading {
    NOT_A_HEADING,
    HEADING_BARE,   // a few plain words
    HEADING_MARKED, // ends in a colon, or stands between ornaments
    HEADING_SIDE,   // before, after, old, new and the like
};

// Unless the line is no heading, sets `name` to its words.
enum heading heading_parse(const char *line, struct buffer *name);
