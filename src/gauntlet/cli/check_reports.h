// Prints the checker's reports, with a function and a line for each frame.
#pragma once

#include "base/buffer.h"
#include "symbols/symbols.h"

#include <stdbool.h>

// Zeroed, it is ready for the start of a collector's file.
struct check_reports {
    size_t count;
    struct buffer line; // the part of a line that has come so far
    bool is_past_main;  // the rest of this stack is libc's start-up
    struct symbols symbols;
    struct index frames;      // as the checker wrote them
    string_list descriptions; // of each of those, as it is printed
};

// Prints on standard error what has been added to the file since the last call.
void check_reports_print(struct check_reports *reports, int fd);
void check_reports_free(struct check_reports *reports);
