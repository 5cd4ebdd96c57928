#include "growth/watch.h"

#include "process/clock.h"
#include "process/interrupt.h"
#include "process/launch_protocol.h"

#include <limits.h>
#include <linux/futex.h>
#include <math.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// Looks come this often in the time so far, within these seconds. A look costs about as much as the
// program has blocks, so a large one gets fewer: they take at most this share of one processor.
#define LOOKS_IN_A_RUN 150
#define SHORTEST_INTERVAL 0.005
#define LONGEST_INTERVAL 5.0
#define LOOKING_SHARE 0.1
#define BRIEF_SPEEDUP 4

// The looks that the tap asks for hold up a thread. Those at peaks and those at exits may each take
// these seconds, and this share of the run.
#define WAITING_SECONDS 0.25
#define WAITING_SHARE 0.15

#define LAST_LOOK_PATIENCE 0.3
#define LEAST_SPACING 1e-4     // seconds between two looks, which a saved result can tell apart
#define INTERRUPT_SECONDS 0.05 // how soon one is noticed

static double thread_cpu_time(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static double seconds_since(int64_t nanoseconds) {
    return (double)(growth_nanoseconds() - nanoseconds) / 1e9;
}

// How long a thread has been waiting for a look; 0 if none is.
static double seconds_held_up(const struct growth_ledger *ledger) {
    return ledger->asked != ledger->answered ? seconds_since(ledger->asked_at) : 0;
}

// A look shows a waiting thread as it was when it asked. Dated any later, the wait would pass for
// a time in which memory had stopped growing.
static void backdate(const struct growth_watch *watch, struct look *look) {
    double asked = clock_now() - watch->started - seconds_held_up(watch->ledger);
    double earliest = watch->looks.count ? vector_last(&watch->looks)->time : 0;
    look->time = fmin(look->time, fmax(asked, earliest + LEAST_SPACING));
}

// The last look is taken again while it is torn or moving. Returns the CPU time that it took.
static double take_look(struct growth_watch *watch, bool is_last) {
    double before = thread_cpu_time(), deadline = clock_now() + (is_last ? LAST_LOOK_PATIENCE : 0);
    struct look look = {0};
    for (int try = 0; try == 0 || ((look.is_torn || look.is_moving) && clock_now() < deadline);
         try++) {
        look_free(&look);
        if (try) usleep(1000);
        double start = clock_now();
        double rested = seconds_since(watch->ledger->fell_at) - seconds_held_up(watch->ledger);
        watch->ledger->looks_begun++;
        look = look_take(&watch->observer, watch->launcher);
        look.time = (start + clock_now()) / 2 - watch->started;
        look.rested = fmax(rested, 0);
    }
    if (!is_last) backdate(watch, &look);
    pthread_mutex_lock(&watch->lock);
    if (look.processes)
        history_add(&watch->looks, look);
    else
        look_free(&look);
    pthread_mutex_unlock(&watch->lock);
    return thread_cpu_time() - before;
}

static void answer(struct growth_ledger *ledger, uint32_t asked) {
    ledger->answered = asked;
    syscall(SYS_futex, &ledger->answered, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}

static void close_ledger(struct growth_ledger *ledger) {
    ledger->closed = true;
    answer(ledger, ledger->asked + 1);
}

static void await_request(struct growth_ledger *ledger, uint32_t asked, double seconds) {
    struct timespec timeout = {.tv_nsec = (long)(fmin(fmax(seconds, 0), INTERRUPT_SECONDS) * 1e9)};
    syscall(SYS_futex, &ledger->asked, FUTEX_WAIT, asked, &timeout, NULL, 0);
}

static double interval_after(const struct growth_watch *watch, double elapsed, double cost) {
    double interval = fmin(fmax(elapsed / LOOKS_IN_A_RUN, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    return fmax(interval, cost / LOOKING_SHARE - cost) / (watch->is_brief ? BRIEF_SPEEDUP : 1);
}

static void *follow(void *argument) {
    struct growth_watch *watch = argument;
    struct growth_ledger *ledger = watch->ledger;
    double due = interval_after(watch, 0, 0), waited[2] = {0};
    double limit = watch->limit ? watch->limit : INFINITY;
    while (watch->running) {
        uint32_t asked = ledger->asked;
        double now = clock_now() - watch->started;
        if (now >= limit || interrupt_count() > watch->interrupts) {
            watch->end = now >= limit ? WATCH_TIME_UP : WATCH_INTERRUPTED;
            take_look(watch, true);
            close_ledger(ledger);
            kill(watch->launcher, LAUNCH_STOP);
            break;
        }
        bool is_asked = asked != ledger->answered;
        double *spent = &waited[is_asked && atomic_exchange(&ledger->asked_at_exit, false)];
        if (now >= due || (is_asked && *spent < WAITING_SECONDS + WAITING_SHARE * now)) {
            double cost = take_look(watch, false);
            if (is_asked) *spent += cost;
            now = clock_now() - watch->started;
            due = now + interval_after(watch, now, cost);
        }
        if (is_asked) answer(ledger, asked);
        await_request(ledger, asked, fmin(due, limit) - now);
    }
    return NULL;
}

void growth_watch_start(struct growth_watch *watch, pid_t launcher) {
    watch->launcher = launcher;
    watch->started = clock_now();
    watch->interrupts = interrupt_count();
    watch->running = true;
    // An interrupt must reach the thread that waits for the run.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&watch->thread, NULL, follow, watch) != 0) watch->running = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!watch->running) close_ledger(watch->ledger);
}

void growth_watch_stop(struct growth_watch *watch) {
    if (!atomic_exchange(&watch->running, false)) return;
    syscall(SYS_futex, &watch->ledger->asked, FUTEX_WAKE, 1, NULL, NULL, 0);
    pthread_join(watch->thread, NULL);
    if (watch->end == WATCH_SUBJECT_ENDED) {
        double now = clock_now() - watch->started;
        take_look(watch, true);
        if (watch->looks.count && vector_last(&watch->looks)->time >= now)
            watch->end = WATCH_STOPPED;
    }
    close_ledger(watch->ledger);
}
