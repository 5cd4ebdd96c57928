// Whether a figure is still rising at the end of a run. Pure functions.
#pragma once

#include "base/vector.h"

#include <stdbool.h>

struct trend_point {
    double time, value;
};
// In order of time, and not empty. Between two points, the figure is taken to move in a line.
typedef VECTOR(struct trend_point) trend;

struct period {
    double from, to;
};

// The `number`th, from 1, of `count` equal parts.
static inline struct period period_part(struct period whole, int number, int count) {
    double length = (whole.to - whole.from) / count;
    return (struct period){whole.from + (number - 1) * length, whole.from + number * length};
}

struct level {
    double low, mean, high;
    double deepest_fall; // from any high to a later low
};
struct level trend_level(const trend *points, struct period period);

// Whether it gained at least `least` in the last fifth of the period, and is not levelling off. A
// figure that rises in steps, or under a sawtooth, counts. One that only wanders does not.
bool trend_rises(const trend *points, struct period period, double least);

// What it gained from the middle fifth of the period to the last, and still had at the last point.
// That is over two fifths of the period.
double trend_gain(const trend *points, struct period period);

// Whether it has come back up by `height` again and again, and the next time is not overdue.
bool trend_recurs(const trend *points, double height);
