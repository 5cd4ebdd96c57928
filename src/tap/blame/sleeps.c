// The time that calls spend asleep, as on a lock. It takes no CPU time, so the sampler cannot see
// it. A few calls may hold all of it, so every call is timed.
#include "tap.h"

#include <sys/resource.h>

// No thread goes to sleep and wakes in less. Shorter stretches need no system call.
enum { SHORTEST_SLEEP_NS = 1000 };

static _Thread_local struct {
    uint64_t since_ns; // when it last entered or left the allocator
    long switches;     // its voluntary ones, up to then
} thread;

// The length of the stretch that ends now, if the thread slept in it; else 0.
static uint64_t end_stretch(void) {
    uint64_t now = clock_ns(CLOCK_MONOTONIC), length = now - thread.since_ns;
    thread.since_ns = now;
    if (length < SHORTEST_SLEEP_NS) return 0;
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    // Or a slow system call would make each stretch a long one.
    thread.since_ns = clock_ns(CLOCK_MONOTONIC);
    bool slept = usage.ru_nvcsw != thread.switches;
    thread.switches = usage.ru_nvcsw;
    return slept ? length : 0;
}

void sleeps_enter(void) {
    end_stretch();
}

uint64_t sleeps_leave(void) {
    return end_stretch();
}
