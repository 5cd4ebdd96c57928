// Live and resident memory over time, summed over the processes of a census run. It is read from
// outside, since memory also changes while a program makes no call.
#pragma once

#include "tap/blame/ledger.h"

#include <pthread.h>
#include <stddef.h>

enum { CURVE_POINTS = 256 };

struct memory_point {
    double time;     // since the first process appeared
    double live;     // bytes that were asked for
    double resident; // anonymous bytes, without the tap's own
};

struct memory_curve {
    struct memory_point points[CURVE_POINTS]; // thinned as the run grows longer
    size_t count;
};

struct watch {
    struct census_ledger *ledger;
    struct memory_curve *curve;
    pthread_t thread;
    _Atomic bool running;
};

// The curve belongs to another thread until watch_stop, which may be called more than once.
void watch_start(struct watch *watch, struct census_ledger *ledger, struct memory_curve *curve);
void watch_stop(struct watch *watch);
