#include "trial/meter.h"

#include <math.h>

enum {
    FOR_LOST_CHILDREN =
        1 << COUNTER_TASK_CLOCK | 1 << COUNTER_MINOR_FAULTS | 1 << COUNTER_MAJOR_FAULTS,
};

bool meter_start(struct meter *meter, struct meter_plan plan, struct process *process,
                 struct workspace *workspace, struct process_setup setup, struct error *error) {
    *meter = (struct meter){0};
    bool in_turns = setup.held;
    setup.held = in_turns || plan.counters || plan.seeks_lost_children;
    if (!process_start(process, workspace, &setup, error) ||
        (setup.held && !process_wait(process, workspace, NULL, error)))
        return false;
    if (process->held) {
        pid_t reaper = process->report.reaper;
        struct error not_allowed;
        if (!counters_open(&meter->counters, plan.counters, reaper, error)) return false;
        if (plan.seeks_lost_children)
            counters_open(&meter->counters, FOR_LOST_CHILDREN, reaper, &not_allowed);
        if (!in_turns) process_give_turn(process, (struct launch_turn){0, NO_CPU});
    }
    tree_watch_start(&meter->watch, process->launcher, plan.pace);
    if (in_turns) return true;
    meter->workspace = workspace;
    meter->watch.next = workspace->watches;
    workspace->watches = &meter->watch;
    return true;
}

void meter_end(struct meter *meter) {
    if (meter->workspace) {
        struct tree_watch **link = &meter->workspace->watches;
        while (*link != &meter->watch) link = &(*link)->next;
        *link = meter->watch.next;
    }
    tree_watch_free(&meter->watch);
    counters_close(&meter->counters);
    *meter = (struct meter){0};
}

struct meter_mark meter_mark_now(struct meter *meter) {
    struct counter_totals counted = counters_read(&meter->counters);
    tree_watch_look_closely(&meter->watch);
    return (struct meter_mark){tree_watch_accounted(&meter->watch), tree_watch_seen(&meter->watch),
                               counted};
}

struct meter_mark meter_mark_end(const struct meter *meter, const struct launch_report *report) {
    return (struct meter_mark){.accounted = {.user = report->user,
                                             .system = report->system,
                                             .cpu = report->user + report->system,
                                             .minor_faults = report->minor_faults,
                                             .major_faults = report->major_faults},
                               .seen = tree_watch_seen(&meter->watch),
                               .counted = counters_read(&meter->counters)};
}

static struct cpu_usage growth(struct cpu_usage before, struct cpu_usage after) {
    return (struct cpu_usage){
        fmax(after.user - before.user, 0), fmax(after.system - before.system, 0),
        fmax(after.cpu - before.cpu, 0), fmax(after.minor_faults - before.minor_faults, 0),
        fmax(after.major_faults - before.major_faults, 0)};
}

static struct cpu_usage greater(struct cpu_usage a, struct cpu_usage b) {
    return (struct cpu_usage){fmax(a.user, b.user), fmax(a.system, b.system), fmax(a.cpu, b.cpu),
                              fmax(a.minor_faults, b.minor_faults),
                              fmax(a.major_faults, b.major_faults)};
}

// Faults are exact counts, so an excess proves a loss. An excess of task-clock does not by itself:
// that clock also runs while the host of a virtual machine withholds the processor.
static bool shows_loss(const struct meter *meter, struct cpu_usage accounted,
                       struct cpu_usage found) {
    const double stray_faults = 8; // made while a running server's figures were being read
    return found.minor_faults > accounted.minor_faults + stray_faults ||
           (meter->watch.ignores_children && found.cpu > 1.1 * accounted.cpu + 0.005);
}

struct metered meter_between(const struct meter *meter, const struct meter_mark *before,
                             const struct meter_mark *after) {
    struct cpu_usage accounted = growth(before->accounted, after->accounted);
    struct cpu_usage usage = greater(accounted, growth(before->seen, after->seen));
    const struct counter_totals *from = &before->counted, *to = &after->counted;
    struct cpu_usage counted = {.cpu = counter_between(from, to, COUNTER_TASK_CLOCK),
                                .minor_faults = counter_between(from, to, COUNTER_MINOR_FAULTS),
                                .major_faults = counter_between(from, to, COUNTER_MAJOR_FAULTS)};
    bool lost = shows_loss(meter, accounted, greater(usage, counted));
    if (lost) usage = greater(usage, counted);

    // The kernel knows the sum of user and system time exactly, and their shares only by sampling.
    double sampled = usage.user + usage.system;
    if (usage.cpu != sampled) {
        usage.user = sampled > 0 ? usage.cpu * usage.user / sampled : usage.cpu;
        usage.system = fmax(usage.cpu - usage.user, 0);
    }
    bool has_counters = (meter->counters.open & FOR_LOST_CHILDREN) == FOR_LOST_CHILDREN;
    return (struct metered){usage, lost, lost && !has_counters};
}

double meter_peak(const struct meter *meter, double largest) {
    const struct tree_watch *watch = &meter->watch;
    return watch->processes > 1 ? fmax(largest, fmax(watch->largest, watch->peak)) : largest;
}
