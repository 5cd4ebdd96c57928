// What x11perf's output and x11perfcomp's tables share, so that the two line up.
#pragma once

#include "read/scan/reader.h"

#define X11_PLACE ((struct place){.metric = "rate", .unit = {"1/s", 1, 1}, .leaning = LEANS_HIGHER})

// x11perf rounds a rate to three digits, and prints one decimal.
double x11_rate_step(double rate);

// The latest line of results, whose label a mailer may have broken.
struct x11_row {
    size_t line;
    size_t width; // as the program printed it
    bool open;    // its label ends inside parentheses
};

struct x11_row x11_row_of(const struct lines *lines, const char *label, size_t width);
// Call for a line that holds no results. Refuses it if it may be the rest of the row's label.
bool x11_check_wrapping(struct reader *reader, const struct x11_row *row);
