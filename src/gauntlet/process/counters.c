#include "process/counters.h"

#include "base/text.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NAMED_COUNTERS = COUNTER_MINOR_FAULTS };

static const struct {
    const char *name;
    uint32_t type;
    uint64_t config;
} events[COUNTER_COUNT] = {
    [COUNTER_INSTRUCTIONS] = {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    [COUNTER_CYCLES] = {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    [COUNTER_CACHE_MISSES] = {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    [COUNTER_BRANCH_MISSES] = {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    [COUNTER_CONTEXT_SWITCHES] = {"context-switches", PERF_TYPE_SOFTWARE,
                                  PERF_COUNT_SW_CONTEXT_SWITCHES},
    [COUNTER_TASK_CLOCK] = {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    [COUNTER_MINOR_FAULTS] = {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    [COUNTER_MAJOR_FAULTS] = {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
};

const char *counter_name(enum counter counter) {
    return events[counter].name;
}

static int open_event(enum counter counter, pid_t pid, bool without_kernel) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = events[counter].type,
        .config = events[counter].config,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .exclude_kernel = without_kernel,
        .exclude_hv = without_kernel,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

bool counters_leave_out_kernel(void) {
    int fd = open_event(COUNTER_TASK_CLOCK, 0, false);
    if (fd >= 0) close(fd);
    return fd < 0;
}

// Returns -1 on failure.
static int open_counter(enum counter counter, pid_t pid, struct error *error) {
    int fd = open_event(counter, pid, false);
    // A switch happens in the kernel, so without that its count would be a false 0.
    if (fd < 0 && errno == EACCES && counter != COUNTER_CONTEXT_SWITCHES)
        fd = open_event(counter, pid, true);
    if (fd >= 0) return fd;
    const char *name = counter_name(counter);
    if (errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV)
        error_format(error,
                     "this machine has no counter for %s, as is usual in a virtual one; "
                     "task-clock and context-switches need no hardware",
                     name);
    else if (errno == EACCES || errno == EPERM)
        error_format(error,
                     "you may not count %s: %s; that needs `sysctl kernel.perf_event_paranoid=%d` "
                     "or less, and in a container the capability PERFMON",
                     name, strerror(errno), counter == COUNTER_CONTEXT_SWITCHES ? 1 : 2);
    else
        error_format(error, "cannot count %s: perf_event_open: %s", name, strerror(errno));
    return -1;
}

static bool no_such_counter(const char *name, struct error *error) {
    const char *names[NAMED_COUNTERS];
    struct buffer list = {0};
    for (int i = 0; i < NAMED_COUNTERS; i++) {
        names[i] = events[i].name;
        buffer_printf(&list, "%s%s", i ? ", " : "", names[i]);
    }
    const char *nearest = text_nearest(name, names, NAMED_COUNTERS);
    if (nearest)
        error_format(error, "there is no counter \"%s\"; did you mean %s?", name, nearest);
    else
        error_format(error, "there is no counter \"%s\"; choose from %s", name, list.data);
    buffer_free(&list);
    return false;
}

bool counter_set_add(counter_set *set, const char *name, struct error *error) {
    for (int counter = 0; counter < NAMED_COUNTERS; counter++) {
        if (!text_equal(events[counter].name, name)) continue;
        int fd = open_counter(counter, 0, error);
        if (fd < 0) return false;
        close(fd);
        *set |= 1U << counter;
        return true;
    }
    return no_such_counter(name, error);
}

bool counters_open(struct counters *counters, counter_set wanted, pid_t parent,
                   struct error *error) {
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        if (!counter_set_has(wanted & ~counters->open, counter)) continue;
        counters->fds[counter] = open_counter(counter, parent, error);
        if (counters->fds[counter] >= 0) counters->open |= 1U << counter;
    }
    return (counters->open & wanted) == wanted;
}

void counters_close(struct counters *counters) {
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        if (counter_set_has(counters->open, counter)) close(counters->fds[counter]);
    counters->open = 0;
}

struct counter_totals counters_read(const struct counters *counters) {
    struct counter_totals totals = {0};
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        struct counter_total total;
        if (counter_set_has(counters->open, counter) &&
            read(counters->fds[counter], &total, sizeof total) == sizeof total)
            totals.of[counter] = total;
    }
    return totals;
}

double counter_between(const struct counter_totals *before, const struct counter_totals *after,
                       enum counter counter) {
    const struct counter_total *from = &before->of[counter], *to = &after->of[counter];
    double count = (double)(to->count - from->count);
    double enabled = (double)(to->enabled - from->enabled);
    double running = (double)(to->running - from->running);
    if (running < enabled) count = running ? count * enabled / running : NAN;
    return counter == COUNTER_TASK_CLOCK ? count / 1e9 : count;
}
