#include "growth/diagnosis.h"

#include <math.h>

#define MIB 0x1p20

// The least gain in a fifth of the run that is growth: bytes, or a share of resident memory if that
// is more. What the program holds is exact. What an allocator adds creeps by megabytes as its
// caches fill, and comes in huge pages.
#define LEAST_HELD_GAIN (0.5 * MIB)
#define LEAST_HELD_SHARE 0.004
#define LEAST_CREEP (MIB / 64) // worth a mention
#define LEAST_RESIDENT_GAIN (1.5 * MIB)
#define LEAST_RESIDENT_SHARE 0.02

// Fragmentation or retained memory is out of proportion past both: more than allocators' caches
// take, and more than the quarter or so that a healthy heap loses to churn.
#define LEAST_WASTE (12 * MIB)
#define LEAST_WASTE_SHARE 0.5 // of what the program holds

// A leak stops when the work does. A pause at the end of up to this share of the run is therefore
// no sign that memory has levelled off.
#define LONGEST_PAUSE 0.28

enum { ALL_PARTS = MEMORY_PARTS, KINDS_FROM };

// `figure` is a part, ALL_PARTS, or KINDS_FROM plus a kind of outside memory.
static trend trend_of(const history *looks, int figure) {
    trend points = {0};
    vector_push(&points, (struct trend_point){0, 0});
    vector_each(look, looks) {
        double value = figure < ALL_PARTS    ? look->parts[figure]
                       : figure == ALL_PARTS ? look_resident(look)
                                             : look->outside[figure - KINDS_FROM];
        vector_push(&points, (struct trend_point){look->time, value});
    }
    return points;
}

// The time from which the program made next to no allocations and used next to no CPU time. Changes
// count in either direction, since a process that ends takes its totals with it.
static double start_of_idleness(const history *looks) {
    const struct look *last = vector_last(looks), *at = last;
    double allocations = 0, cpu = 0, start = last->time;
    for (; at > looks->items; at--) {
        allocations += fabs(at->allocations - at[-1].allocations);
        cpu += fabs(at->cpu - at[-1].cpu);
        double share = (last->time - at[-1].time) / at[-1].time;
        if (allocations <= 0.02 * share * at[-1].allocations && cpu <= 0.1 * share * at[-1].cpu)
            start = at[-1].time;
    }
    return start;
}

// Fills in what depends on the period, and returns whether any part grows.
static bool find_growth(struct diagnosis *diagnosis, const trend *trends, double resident) {
    struct period period = diagnosis->period;
    double seconds = fmax(0.4 * (period.to - period.from), 1e-6);
    double least = fmax(LEAST_HELD_GAIN, LEAST_HELD_SHARE * resident);
    double least_resident = fmax(LEAST_RESIDENT_GAIN, LEAST_RESIDENT_SHARE * resident);
    double gain = trend_gain(&trends[ALL_PARTS], period);
    diagnosis->rate = gain / seconds;
    diagnosis->resident_grows =
        gain >= least_resident && trend_rises(&trends[ALL_PARTS], period, least_resident);
    bool any = false;
    for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
        bool is_held = part == MEMORY_LIVE || part == MEMORY_OUTSIDE;
        double own = trend_gain(&trends[part], period);
        diagnosis->rates[part] = own / seconds;
        diagnosis->grows[part] =
            (diagnosis->resident_grows && own >= gain / 4) ||
            (is_held && own >= least && trend_rises(&trends[part], period, least));
        any |= diagnosis->grows[part];
    }
    return any;
}

static enum outside_kind kind_that_grew(const history *looks, struct period period) {
    enum outside_kind most = 0;
    double largest = -INFINITY;
    for (enum outside_kind kind = 0; kind < OUTSIDE_KINDS; kind++) {
        trend points = trend_of(looks, KINDS_FROM + (int)kind);
        double gain = trend_gain(&points, period);
        if (gain > largest) most = kind;
        largest = fmax(largest, gain);
        vector_free(&points);
    }
    return most;
}

// Whether bursts of work keep filling what is free at the last look, and for much of the time.
static bool is_in_use(const trend *live, double waste) {
    const struct trend_point *last = vector_last(live);
    struct level level = trend_level(live, (struct period){last->time / 2, last->time});
    return level.mean - level.low >= (level.high - level.low) / 4 && trend_recurs(live, waste / 2);
}

// Each part gets the bytes that it has to answer for: what it gains in a whole run at its present
// rate. Waste is no part of starting up, so all of it counts if it keeps rising or is out of
// proportion.
static void choose_cause(struct diagnosis *diagnosis, const struct look *last,
                         const trend *trends) {
    const double *parts = last->parts;
    double held = parts[MEMORY_LIVE] + parts[MEMORY_OUTSIDE], weights[MEMORY_PARTS] = {0};
    double waste = parts[MEMORY_FRAGMENTATION] + parts[MEMORY_RETAINED];
    for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
        if (diagnosis->grows[part])
            weights[part] = fmin(parts[part], diagnosis->rates[part] *
                                                  (diagnosis->period.to - diagnosis->period.from));
        if (part != MEMORY_FRAGMENTATION && part != MEMORY_RETAINED) continue;
        if (diagnosis->grows[part] &&
            trend_rises(&trends[part], diagnosis->period, LEAST_HELD_GAIN))
            weights[part] = parts[part];
        if (parts[part] < fmax(LEAST_WASTE, LEAST_WASTE_SHARE * held)) continue;
        diagnosis->is_reused = is_in_use(&trends[MEMORY_LIVE], waste);
        if (!diagnosis->is_reused) weights[part] = parts[part];
    }
    for (enum memory_part part = 0; part < MEMORY_PARTS; part++)
        if (weights[part] > weights[diagnosis->cause]) diagnosis->cause = part;
    diagnosis->is_steady = weights[diagnosis->cause] <= 0;
    diagnosis->second = diagnosis->cause;
    double least = weights[diagnosis->cause] / 5;
    for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
        if (part == diagnosis->cause || weights[part] <= least) continue;
        diagnosis->second = part;
        least = weights[part];
    }
}

struct diagnosis diagnose(const history *looks, struct period work) {
    const struct look *last = vector_last(looks);
    trend trends[ALL_PARTS + 1];
    for (int figure = 0; figure <= ALL_PARTS; figure++) trends[figure] = trend_of(looks, figure);
    work.to = fmin(work.to, last->time);
    if (work.from >= work.to) work.from = 0;

    struct diagnosis diagnosis = {.period = work};
    double idle_from = start_of_idleness(looks),
           pause = (work.to - idle_from) / (work.to - work.from);
    if (!find_growth(&diagnosis, trends, look_resident(last)) && pause > 0) {
        struct diagnosis busy = {.period = {work.from, idle_from}};
        if (pause > LONGEST_PAUSE)
            diagnosis.is_idle = true;
        else if (find_growth(&busy, trends, look_resident(last)))
            diagnosis = busy;
    }
    diagnosis.creeps = trend_rises(&trends[MEMORY_LIVE], diagnosis.period, LEAST_CREEP);
    choose_cause(&diagnosis, last, trends);
    diagnosis.outside = kind_that_grew(looks, diagnosis.period);
    for (int figure = 0; figure <= ALL_PARTS; figure++) vector_free(&trends[figure]);
    return diagnosis;
}
