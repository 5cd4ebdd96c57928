// Times, sizes and percentages as people write and read them.
#pragma once

#include "base/error.h"

#include <stdint.h>

// Each takes the whole text or fails; none accepts a negative or infinite value.
// "90", "1.5s", "200ms", "2m", "1h". A bare number is in seconds.
bool parse_time(const char *text, double *seconds, struct error *error);
// "4096", "512K", "16M", "1.5GiB". K, M, G and T are powers of 1024, however they are spelled.
bool parse_size(const char *text, uint64_t *bytes, struct error *error);
// "5%" and "5" both give 0.05.
bool parse_percent(const char *text, double *fraction, struct error *error);
// A whole decimal number from `least` to `most`.
bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                 struct error *error);

// Short text returned by value, as in printf("%s", format_time(t).text). The text lasts to the end
// of the statement, unless the struct is kept.
struct figure {
    char text[64];
};

struct figure format_time(double seconds);     // "512 ms", "1.23 s"
struct figure format_duration(double seconds); // a rough wait: "40 s", "3 min 20 s"
struct figure format_size(double bytes);       // "12.3 MiB"
struct figure format_round_size(double bytes); // for a power of two: "4 KiB"
struct figure format_count(double count);      // "412", "4.10M"
struct figure format_percent(double fraction); // "0.4%", "2%", "8.3%", "26%"
struct figure format_limit(double fraction);   // a percentage that the user chose, in full: "12.5%"
struct figure format_change(double ratio);     // 0.89 gives "-11.0%"
struct figure format_exact(double value);      // reads back as the same number
// Scales the units "s", "B", "1/s" and "B/s"; any other follows the number as it is.
struct figure format_value(double value, const char *unit);
