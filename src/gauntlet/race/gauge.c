#include "race/gauge.h"

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/units.h"
#include "model/machine_state.h"
#include "process/workspace.h"

#include <ctype.h>
#include <math.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

// A probe takes about a millisecond, so this keeps their cost to 2% of a race of short runs.
#define PROBE_INTERVAL 0.05

static double cpu_used(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static double tick(void) {
    return 1 / (double)sysconf(_SC_CLK_TCK);
}

// Also finds the CPU that has been the busiest since the last call.
static struct machine_load load_now(struct gauge *gauge) {
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, IRQ, SOFT_IRQ, STEAL, FIELDS }; // of /proc/stat
    enum { LONGEST_FILE = 1 << 24 };
    struct machine_load load = {.clock = clock_now(),
                                .ours = cpu_used(RUSAGE_SELF) + cpu_used(RUSAGE_CHILDREN)};
    double most = 0;
    struct buffer text = {0};
    struct error unreadable; // and then nothing else seems to run
    file_read("/proc/stat", LONGEST_FILE, &text, &unreadable);
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        if (!text_starts_with(line, "cpu") || !isdigit((unsigned char)line[3])) continue;
        size_t cpu = strtoul(line + 3, &line, 10);
        if (!CPU_ISSET(cpu, &gauge->cpus)) continue;
        double ticks[FIELDS];
        for (int i = 0; i < FIELDS; i++) ticks[i] = strtod(line, &line);
        double busy = (ticks[USER] + ticks[NICE] + ticks[SYSTEM]) * tick();
        while (gauge->busy_so_far.count <= cpu) vector_push(&gauge->busy_so_far, busy);
        if (busy - gauge->busy_so_far.items[cpu] > most) {
            most = busy - gauge->busy_so_far.items[cpu];
            gauge->busiest = (int)cpu;
        }
        gauge->busy_so_far.items[cpu] = busy;
        load.busy += busy;
        load.stolen += ticks[STEAL] * tick();
    }
    buffer_free(&text);
    return load;
}

static double thread_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Arithmetic with loads and stores that miss the first cache. The steps are independent, so that it
// feels a busy sibling thread as well as a slower clock. Saved results hold its speed: changing it
// needs a new key in model/machine_state.c.
static void work(uint32_t steps) {
    enum { SLOT_BITS = 16 };
    static volatile uint32_t slots[1 << SLOT_BITS];
    for (uint32_t step = 0; step < steps; step++) {
        uint32_t hash = step * 0x9e3779b1U;
        hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
        slots[hash >> (32 - SLOT_BITS)] += hash;
    }
}

// A virtual machine's CPUs speed up and slow down each by itself, so the probe goes where the runs
// have just been.
static void probe(struct gauge *gauge) {
    enum { WARMING_STEPS = 1 << 16, TIMED_STEPS = 1 << 19 };
    cpu_set_t own, one = {0};
    if (gauge->busiest >= 0) CPU_SET((size_t)gauge->busiest, &one);
    bool moved = gauge->busiest >= 0 && sched_getaffinity(0, sizeof own, &own) == 0 &&
                 sched_setaffinity(0, sizeof one, &one) == 0;
    work(WARMING_STEPS);
    double before = thread_seconds();
    work(TIMED_STEPS);
    vector_push(&gauge->probes, thread_seconds() - before);
    if (moved) sched_setaffinity(0, sizeof own, &own);
    gauge->last_probe = clock_now();
}

struct gauge gauge_start(const cpu_set_t *pinned) {
    struct gauge gauge = {.cpus = *pinned, .busiest = -1};
    if (!CPU_COUNT(pinned)) sched_getaffinity(0, sizeof gauge.cpus, &gauge.cpus);
    gauge.start = load_now(&gauge);
    gauge.last_probe = gauge.start.clock;
    return gauge;
}

void gauge_probe(struct gauge *gauge) {
    if (clock_now() - gauge->last_probe < PROBE_INTERVAL) return;
    load_now(gauge);
    probe(gauge);
}

// From the mean, since a long run feels every slow spell. A probe that was interrupted is cut down.
static struct machine_state speed_of(double *probes, size_t count) {
    double longest = 2 * median_of(probes, count), n = (double)count, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++) mean += fmin(probes[i], longest) / n;
    for (size_t i = 0; i < count; i++) squares += pow(fmin(probes[i], longest) / mean - 1, 2);
    return (struct machine_state){.speed = 1 / mean, .speed_error = sqrt(squares / (n - 1) / n)};
}

void warn_if_busy(struct result *result, struct machine_load used, double cpus) {
    // The kernel counts in ticks, which say little about a short race.
    const double least_seconds = 1, busy_share = 0.25, stolen_share = 0.1;
    if (used.clock < least_seconds) return;
    double others = (used.busy - used.ours) / used.clock;
    if (others > fmax(0.5, busy_share * cpus))
        result_warn(result, "busy-machine",
                    "Other programs kept %.1f of %.0f CPUs busy during the race, which widens the "
                    "intervals. Stop them, and run it again.",
                    others, cpus);
    else if (used.stolen > stolen_share * fmax(used.ours, used.clock))
        result_warn(result, "busy-machine",
                    "The host took %s of CPU time from this virtual machine during the race, which "
                    "widens the intervals. Try a quieter host, or more rounds.",
                    format_time(used.stolen).text);
}

void gauge_finish(struct gauge *gauge, struct result *result, bool may_warn) {
    enum { FEWEST_PROBES = 5 };
    struct machine_load start = gauge->start, end = load_now(gauge);
    while (gauge->probes.count < FEWEST_PROBES) probe(gauge);
    struct machine_load used = {end.clock - start.clock, end.busy - start.busy,
                                end.stolen - start.stolen, end.ours - start.ours};
    double cpus = fmax(CPU_COUNT(&gauge->cpus), 1);
    // One tick may be rounding, and would be a large share of a short race.
    double lost = fmax(used.busy + used.stolen - used.ours - tick(), 0);
    struct machine_state state = speed_of(gauge->probes.items, gauge->probes.count);
    state.busy = lost / (used.clock * cpus);
    machine_state_record(result_environment(result), state);
    if (may_warn) warn_if_busy(result, used, cpus);
    vector_free(&gauge->probes);
    vector_free(&gauge->busy_so_far);
}
