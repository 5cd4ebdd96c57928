// Takes the looks of one run, in a thread: at intervals, and when the tap asks.
#pragma once

#include "growth/history.h"

#include <pthread.h>

enum watch_end { WATCH_SUBJECT_ENDED, WATCH_STOPPED, WATCH_TIME_UP, WATCH_INTERRUPTED };

struct growth_watch {
    // Set these first.
    struct growth_ledger *ledger;
    struct observer observer;
    double limit;  // seconds after which the subject is stopped; 0 for none
    bool is_brief; // the run may be over in milliseconds, and its speed does not matter

    pthread_mutex_t lock; // over `looks`, while the thread runs
    history looks;
    enum watch_end end;

    pid_t launcher;
    double started;
    int interrupts; // that came before
    pthread_t thread;
    _Atomic bool running;
};

// At the limit or on an interrupt, it takes a last look and asks the subject to end.
void growth_watch_start(struct growth_watch *watch, pid_t launcher);
// Takes a last look, if the subject still runs.
void growth_watch_stop(struct growth_watch *watch);
