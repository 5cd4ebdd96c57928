#include "growth/trend.h"

#include <math.h>

// Growth that is under this share of what it was a fifth of the run before is levelling off.
#define SUSTAINED 0.5

static double value_at(const trend *points, double time) {
    const struct trend_point *next = points->items, *last = vector_last(points);
    while (next < last && next->time < time) next++;
    if (next == points->items || next->time <= time) return next->value;
    return next[-1].value +
           (next->value - next[-1].value) * (time - next[-1].time) / (next->time - next[-1].time);
}

static void extend(struct level *level, struct trend_point *before, struct trend_point point) {
    level->low = fmin(level->low, point.value);
    level->high = fmax(level->high, point.value);
    level->deepest_fall = fmax(level->deepest_fall, level->high - point.value);
    level->mean += (point.time - before->time) * (point.value + before->value) / 2;
    *before = point;
}

struct level trend_level(const trend *points, struct period period) {
    struct trend_point before = {period.from, value_at(points, period.from)};
    struct level level = {.low = before.value, .high = before.value};
    vector_each(point, points)
        if (point->time > period.from && point->time < period.to) extend(&level, &before, *point);
    extend(&level, &before, (struct trend_point){period.to, value_at(points, period.to)});
    level.mean = period.to > period.from ? level.mean / (period.to - period.from) : before.value;
    return level;
}

static bool climbs(double first, double second, double third, double fourth, double least) {
    return second - first >= least / 2 && third - second >= least / 2 && fourth - third >= least &&
           fourth - third >= SUSTAINED * fmin(third - second, (third - first) / 2);
}

// Any one measure of a noisy figure climbs by chance too often.
static bool rises_under_noise(const struct level fifths[4], double least) {
    const struct level *f = fifths;
    return climbs(f[0].low, f[1].low, f[2].low, f[3].low, least) +
               climbs(f[0].mean, f[1].mean, f[2].mean, f[3].mean, least) +
               climbs(f[0].high, f[1].high, f[2].high, f[3].high, least) >=
           2;
}

// The last fifth may fall between two steps. Then the wait must be no longer than earlier ones.
static bool rises_in_steps(const trend *points, struct period period, double least) {
    double highs[3];
    for (int i = 0; i < 3; i++) highs[i] = trend_level(points, period_part(period, i + 1, 3)).high;
    double earlier = highs[1] - highs[0], latest = highs[2] - highs[1];
    if (latest < least * 5 / 3 || latest < 0.45 * earlier || earlier < latest / 4) return false;
    struct trend_point step = {period.from, value_at(points, period.from)};
    double longest_wait = 0;
    vector_each(point, points) {
        if (point->time < period.from || point->time > period.to ||
            point->value < step.value + latest / 8)
            continue;
        if (step.time > period.from) longest_wait = fmax(longest_wait, point->time - step.time);
        step = *point;
    }
    return period.to - step.time <= 1.25 * longest_wait;
}

bool trend_rises(const trend *points, struct period period, double least) {
    struct level fifths[4]; // the first is left out: programs start up in it
    for (int i = 0; i < 4; i++) fifths[i] = trend_level(points, period_part(period, i + 2, 5));
    double earlier = fifths[2].high - fifths[1].high, latest = fifths[3].high - fifths[2].high;
    struct period late = {period_part(period, 3, 5).from, period.to};
    if (trend_level(points, late).deepest_fall > fmax(fmax(earlier, 0) + latest, least))
        return rises_under_noise(fifths, least);
    // One step by itself is growth only if it is large.
    bool is_sustained =
        latest >= SUSTAINED * earlier && (earlier >= least / 2 || latest >= 8 * least);
    return (latest >= least && is_sustained) || rises_in_steps(points, period, least);
}

double trend_gain(const trend *points, struct period period) {
    struct level middle = trend_level(points, period_part(period, 3, 5));
    struct level last = trend_level(points, period_part(period, 5, 5));
    return fmin(last.mean - middle.mean, vector_last(points)->value - middle.low);
}

bool trend_recurs(const trend *points, double height) {
    enum { FEWEST_RISES = 3 };
    double low = points->items->value, high = low, last_rise = 0, longest_wait = 0;
    int rises = 0;
    bool is_up = false;
    vector_each(point, points) {
        low = fmin(low, point->value);
        high = fmax(high, point->value);
        if (is_up ? point->value > high - height : point->value < low + height) continue;
        is_up = !is_up;
        low = high = point->value;
        if (!is_up) continue;
        if (rises++) longest_wait = fmax(longest_wait, point->time - last_rise);
        last_rise = point->time;
    }
    return rises >= FEWEST_RISES && vector_last(points)->time - last_rise <= 1.5 * longest_wait;
}
