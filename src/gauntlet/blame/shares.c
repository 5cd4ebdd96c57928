#include "blame/shares.h"

#include "base/alloc.h"
#include "base/sort.h"

#include <math.h>

#define NORMAL_95 1.96

static double seconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e9;
}

void timing_add(struct timing *timing, const struct timing_ledger *ledger, double cpu,
                double wall) {
    double user = 0;
    for (size_t code = 0; code < CODE_COUNT; code++) user += seconds(ledger->user_ns[code]);
    double sampled = fmax(seconds(ledger->sampled_ns), user);
    double followed = sampled > 0 ? seconds(ledger->followed_ns) : 0;
    double scale = sampled > 0 ? followed / sampled : 0;
    double unmapping = ledger->at_exit_ns ? fmax(cpu - seconds(ledger->at_exit_ns), 0) : 0;
    struct timing_run run = {.in_kernel = (sampled - user) * scale,
                             .asleep = wall - cpu - seconds(ledger->queued_ns)};
    run.seconds[SHARE_ALLOCATOR] = seconds(ledger->user_ns[CODE_ALLOCATOR]) * scale;
    run.seconds[SHARE_KERNEL] = unmapping;
    run.seconds[SHARE_PROGRAM] = seconds(ledger->user_ns[CODE_PROGRAM]) * scale;
    run.seconds[SHARE_OTHER] = fmax(cpu - followed - unmapping, 0);
    vector_push(&timing->runs, run);

    timing->samples += (double)(ledger->perf_samples + ledger->timer_samples);
    timing->memory_ticks += (double)ledger->memory_ticks;
    timing->other_ticks += (double)ledger->other_ticks;
    timing->used_perf |= !ledger->timer_only && (ledger->perf_samples || !ledger->perf_error);
    if (ledger->perf_error) timing->perf_error = ledger->perf_error;
}

double timing_asleep(const struct timing *timing) {
    double *values = xcalloc(timing->runs.count + 1, sizeof *values);
    for (size_t i = 0; i < timing->runs.count; i++) values[i] = timing->runs.items[i].asleep;
    double median = median_of(values, timing->runs.count);
    free(values);
    return median;
}

// Agresti and Coull's, which stays sane when nothing, or everything, was hit.
static double sampling_margin(double share, double samples) {
    double adjusted = (share * samples + 2) / (samples + 4);
    return NORMAL_95 * sqrt(adjusted * (1 - adjusted) / (samples + 4));
}

// Student's t for 95%: exact up to four degrees of freedom, and then good to 2%.
static double student_95(size_t freedom) {
    static const double exact[] = {12.706, 4.303, 3.182, 2.776};
    return freedom >= 1 && freedom <= 4 ? exact[freedom - 1] : NORMAL_95 + 2.9 / (double)freedom;
}

static double run_seconds(const struct timing_run *run, double memory_fraction,
                          enum share_kind first, enum share_kind last) {
    double sum = 0;
    for (enum share_kind kind = first; kind <= last; kind++) {
        sum += run->seconds[kind];
        if (kind == SHARE_KERNEL) sum += run->in_kernel * memory_fraction;
        if (kind == SHARE_OTHER) sum += run->in_kernel * (1 - memory_fraction);
    }
    return sum;
}

struct measure timing_share(const struct timing *timing, enum share_kind first,
                            enum share_kind last) {
    double ticks = timing->memory_ticks + timing->other_ticks;
    double fraction = ticks > 0 ? timing->memory_ticks / ticks : 1;
    double part = 0, whole = 0, in_kernel = 0, squares = 0;
    vector_each(run, &timing->runs) {
        part += run_seconds(run, fraction, first, last);
        whole += run_seconds(run, fraction, 0, SHARE_KINDS - 1);
        in_kernel += run->in_kernel;
    }
    if (whole <= 0) return (struct measure){0, 1};
    double share = part / whole, count = (double)timing->runs.count;
    vector_each(run, &timing->runs) {
        squares += pow(run_seconds(run, fraction, first, last) -
                           share * run_seconds(run, fraction, 0, SHARE_KINDS - 1),
                       2);
    }
    // Runs differ by more than sampling explains, but a few of them can agree by luck.
    double margin = sampling_margin(share, timing->samples);
    if (count > 1)
        margin = fmax(margin, student_95(timing->runs.count - 1) *
                                  sqrt(squares * count / (count - 1)) / whole);
    bool rests_on_ticks = (first <= SHARE_KERNEL && last >= SHARE_KERNEL) != (last == SHARE_OTHER);
    if (rests_on_ticks)
        margin = hypot(margin, in_kernel / whole * sampling_margin(fraction, ticks));
    return (struct measure){share, margin};
}
