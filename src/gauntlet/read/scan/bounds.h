// Past these, a file is refused. docs/formats.md states them.
#pragma once

// Tests reach the largest counts with small files by dividing them.
#ifndef COUNT_DIVISOR
#define COUNT_DIVISOR 1
#endif

enum {
    MOST_FILE_BYTES = 512 << 20,
    MOST_LINE_BYTES = 64 << 10,     // except in JSON
    MOST_LEADING_LINES = 100000,    // before the first that shows the format
    MOST_ROWS_BEFORE_HEADER = 1000, // after which a table is taken to have none
    MOST_SAMPLES = 20000000 / COUNT_DIVISOR,
    MOST_SERIES = 1000000 / COUNT_DIVISOR,
    MOST_COLUMNS = 1024,
    MOST_JSON_DEPTH = 64,
    MOST_JSON_VALUES = 80000000 / COUNT_DIVISOR,
};
