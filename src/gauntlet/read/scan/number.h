// Numbers and units as other tools print them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct number {
    double value; // finite
    double step;  // of the last digit printed
    int decimals; // digits after the decimal mark; -1 if there is no mark
};

// Reads a decimal number at the start of `text`, and returns what follows; NULL if there is none.
// The decimal mark is a point or a comma: thousands must have been dealt with.
const char *number_scan(const char *text, struct number *number);
// The same for a whole word.
bool number_parse(const char *word, struct number *number);
// Also takes "1:07.37" and "1:02:03", as time(1) prints them.
bool number_parse_clock(const char *word, struct number *seconds);
// Applies a following K or M, as in lmbench's "12.K", and returns what follows.
const char *number_scan_multiplier(const char *text, struct number *number);
bool is_whole_number(const char *word);
// "-", "n/a", "NaN" and the like.
bool means_missing(const char *word);

// How a source's unit becomes ours. Dividing keeps 275 us the double nearest to 0.000275.
struct unit {
    const char *name;
    double times, over;
};

// Times become "s", sizes "B", rates "1/s" or "B/s". Any other unit stays, and points at `name`.
struct unit unit_named(const char *name);
bool unit_is_known(const char *name);

static inline double unit_apply(struct unit unit, double value) {
    return value * unit.times / unit.over;
}
