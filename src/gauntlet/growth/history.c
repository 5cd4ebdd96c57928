#include "growth/history.h"

#include <math.h>
#include <string.h>

enum { LATEST_KEPT = 30 };

// A program that frees its memory and then rests for this long was not tearing down.
#define REST_SECONDS 0.15
#define REST_SHARE 0.04 // of the run, if that is longer
#define LONGEST_REST_SECONDS 10.0

const struct look *history_peak(const history *looks) {
    const struct look *peak = looks->items;
    vector_each(look, looks)
        if (look_resident(look) > look_resident(peak)) peak = look;
    return peak;
}

void history_add(history *looks, struct look look) {
    if (looks->count == MOST_LOOKS) {
        const struct look *peak = history_peak(looks);
        struct look *end = looks->items + looks->count,
                    *spare = &looks->items[peak == looks->items + 1 ? 2 : 1];
        for (struct look *each = looks->items + 1; each < end - LATEST_KEPT; each++)
            if (each != peak && each[1].time - each[-1].time < spare[1].time - spare[-1].time)
                spare = each;
        look_free(spare);
        memmove(spare, spare + 1, (size_t)(end - spare - 1) * sizeof *spare);
        looks->count--;
    }
    vector_push(looks, look);
}

static bool is_torn(const struct look *look) {
    return look->is_torn;
}

static bool is_moving(const struct look *look) {
    return look->is_moving;
}

static void drop_marked(history *looks, bool (*is_marked)(const struct look *)) {
    size_t whole = 0;
    vector_each(look, looks) whole += !is_marked(look);
    if (whole <= looks->count / 4) return;
    struct look *kept = looks->items;
    vector_each(look, looks) {
        if (is_marked(look))
            look_free(look);
        else
            *kept++ = *look;
    }
    looks->count = whole;
}

void history_drop_torn(history *looks) {
    drop_marked(looks, is_torn);
}

void history_drop_moving(history *looks) {
    drop_marked(looks, is_moving);
}

static void keep_through(history *looks, size_t last) {
    while (looks->count > last + 1) look_free(&looks->items[--looks->count]);
}

// What the program wants, whatever the allocator makes of it.
static double demand(const struct look *look) {
    return look->parts[MEMORY_LIVE] + look->parts[MEMORY_OUTSIDE];
}

// A script or a supervisor may outlive the processes that did the work.
static size_t last_with_workers(const history *looks) {
    const struct look *items = looks->items, *last = vector_last(looks);
    size_t at = looks->count - 1;
    while (at > 0 && items[at].time > last->time / 2 &&
           look_resident(&items[at]) < 4 * look_resident(last))
        at--;
    bool were_others = items[at].processes > last->processes || items[at].largest != last->largest;
    return were_others && look_resident(&items[at]) >= 4 * look_resident(last) ? at
                                                                               : looks->count - 1;
}

static bool is_notably_above(double bytes, double other) {
    return bytes > 1.01 * other + 65536;
}

// The time by which any fall between a look and the next was over. The tap sees only frees, so a
// fall of another kind may have gone on until the next look.
static double end_of_fall_after(const struct look *look) {
    const struct look *next = look + 1;
    bool only_frees =
        look->processes == next->processes && look->largest == next->largest &&
        !is_notably_above(look->parts[MEMORY_OUTSIDE] + next->parts[MEMORY_LIVE], demand(next));
    return only_frees ? fmax(next->time - next->rested, look->time) : next->time;
}

// The look from which demand fell, with no rest, until the last.
static size_t start_of_last_fall(const history *looks) {
    const struct look *items = looks->items;
    size_t top = looks->count - 1;
    double rest = fmin(fmax(REST_SECONDS, REST_SHARE * items[top].time), LONGEST_REST_SECONDS);
    for (size_t at = top; at-- > 0 && items[top].time - end_of_fall_after(&items[at]) <= rest;)
        if (is_notably_above(demand(&items[at]), demand(&items[top]))) top = at;
    return top;
}

// A program that works in rounds ends with a fall like those before, which is part of its work.
// Looks may miss the depth of those, so half as much will do if it ends no lower than they did.
static bool fell_as_far_before(const history *looks, size_t top) {
    double fall = demand(&looks->items[top]) - demand(vector_last(looks)), high = 0;
    for (const struct look *look = looks->items; look < looks->items + top; look++) {
        if (look->time < looks->items[top].time / 2) continue;
        high = fmax(high, demand(look));
        bool was_lower = demand(look) <= demand(vector_last(looks));
        if (high - demand(look) > (was_lower ? 0.4 : 0.8) * fall) return true;
    }
    return false;
}

void history_drop_ending(history *looks) {
    if (!looks->count) return;
    keep_through(looks, last_with_workers(looks));
    size_t last = looks->count - 1;
    while (last > 0 && looks->items[last].ending) last--;
    keep_through(looks, last);
    size_t top = start_of_last_fall(looks);
    if (!fell_as_far_before(looks, top)) keep_through(looks, top);
}

void history_free(history *looks) {
    vector_each(look, looks) look_free(look);
    vector_free(looks);
}
