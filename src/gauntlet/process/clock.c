#include "process/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <time.h>

// In nanoseconds. Atomic, since the signal handler and other threads use them too.
static _Atomic long long last_reading, suspended;

static long long monotonic(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

double clock_now(void) {
    long long now, skipped;
    do {
        skipped = suspended;
        last_reading = now = monotonic();
    } while (skipped != suspended);
    return (double)(now - skipped) / 1e9;
}

// SIGSTOP cannot be caught, but whatever ends a suspension can.
static void on_continue(int number) {
    (void)number;
    long long now = monotonic();
    suspended += now - atomic_exchange(&last_reading, now);
}

void clock_skip_suspensions(void) {
    clock_now();
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = on_continue, .sa_flags = SA_RESTART},
              NULL);
}
