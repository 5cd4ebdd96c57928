#include "blame/watch.h"

#include "process/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { POLL_MICROSECONDS = 500, SLOWEST_POLL_MICROSECONDS = 10 * 1000 };

// 0 for a process that has ended.
static double anonymous_bytes(struct process_memory *process, int pid) {
    char path[32], text[128] = "", *field = text;
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT) atomic_compare_exchange_strong(&process->pid, &pid, 0);
    if (fd < 0) return 0;
    double pages[3] = {0}; // mapped, resident, and resident for files
    if (read(fd, text, sizeof text - 1) > 0)
        for (size_t i = 0; i < 3; i++) pages[i] = (double)strtoull(field, &field, 10);
    close(fd);
    return (pages[1] - pages[2]) * getpagesize();
}

static bool read_point(struct census_ledger *ledger, struct memory_point *point) {
    bool any = false;
    for (size_t i = 0; i < LEDGER_PROCESSES; i++) {
        struct process_memory *process = &ledger->processes[i];
        int pid = process->pid;
        double resident = pid ? anonymous_bytes(process, pid) : 0;
        if (resident <= 0) continue;
        point->live += fmax((double)process->live, 0);
        point->resident += fmax(resident - (double)process->tap_bytes, 0);
        any = true;
    }
    return any;
}

// Each point stands for an interval, and is its highest, so that thinning keeps the peaks.
static struct memory_point higher(struct memory_point a, struct memory_point b) {
    return b.live + b.resident >= a.live + a.resident ? b : a;
}

static void add_point(struct memory_curve *curve, struct memory_point point, double *interval) {
    struct memory_point *points = curve->points;
    if (curve->count && point.time < *interval * (double)curve->count) {
        points[curve->count - 1] = higher(points[curve->count - 1], point);
        return;
    }
    if (curve->count == CURVE_POINTS) {
        curve->count /= 2;
        for (size_t i = 0; i < curve->count; i++)
            points[i] = higher(points[2 * i], points[2 * i + 1]);
        *interval *= 2;
    }
    points[curve->count++] = point;
}

static void *follow(void *argument) {
    struct watch *watch = argument;
    double start = 0, interval = POLL_MICROSECONDS * 1e-6;
    while (watch->running) {
        struct memory_point point = {0};
        if (read_point(watch->ledger, &point)) {
            if (!watch->curve->count) start = clock_now();
            point.time = clock_now() - start;
            add_point(watch->curve, point, &interval);
        }
        usleep((useconds_t)fmin(interval * 1e6, SLOWEST_POLL_MICROSECONDS));
    }
    return NULL;
}

void watch_start(struct watch *watch, struct census_ledger *ledger, struct memory_curve *curve) {
    *watch = (struct watch){.ledger = ledger, .curve = curve, .running = true};
    // An interrupt must reach the thread that waits for the run.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&watch->thread, NULL, follow, watch) != 0) watch->running = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void watch_stop(struct watch *watch) {
    if (atomic_exchange(&watch->running, false)) pthread_join(watch->thread, NULL);
}
