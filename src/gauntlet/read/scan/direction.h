// Which way is better for a figure, as far as its name and unit say.
#pragma once

#include <stdbool.h>

enum leaning {
    LEANS_LOWER,
    LEANS_HIGHER,
    LEANS_UNNAMED,  // "value" or "mean": a cost by convention, but nothing says so
    LEANS_UNKNOWN,  // "widgets"
    LEANS_AS_NAMED, // for a place: not worked out yet
};

// `unit` is "" if there is none.
enum leaning leaning_of(const char *name, const char *unit);

// Whether a column of this name holds measurements, as "peak_memory" does and "start_time" does
// not.
bool names_measurement(const char *name);
// Whether "WORD_s" means WORDs a second, and not seconds spent on WORD.
bool is_counted_per_second(const char *word);
