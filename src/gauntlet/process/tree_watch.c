#include "process/tree_watch.h"

#include "process/clock.h"

#include <math.h>
#include <time.h>

// The shares of one processor that looks and walks may take, and the least time between looks.
static const struct {
    double looking, walking, interval;
} paces[] = {
    [WATCH_TIMED] = {0.005, 0.003, 0.01},
    [WATCH_PAIRED] = {0.0025, 0.0015, 0.02},
    [WATCH_CLOSE] = {0.1, 0.3, 0.001},
};

enum { MOST_MOMENTS = 200, MIB = 1 << 20 };
#define WAKING_COST 50e-6             // seconds, which a look's own clock does not show
#define FIRST_LOOK_COST 500e-6        // seconds, until one has been timed
#define FIRST_WALK_COST (12e-6 / MIB) // seconds for each byte, until one has been timed
#define LOOKS_IN_A_LONG_RUN 500       // beyond which more add little
#define LONGEST_FREE_INTERVAL 0.02

static double own_cpu_time(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

void tree_watch_start(struct tree_watch *watch, pid_t launcher, enum watch_pace pace) {
    double now = clock_now();
    *watch = (struct tree_watch){.launcher = launcher,
                                 .pace = pace,
                                 .started = now,
                                 .due = now + paces[pace].interval,
                                 .look_cost = FIRST_LOOK_COST,
                                 .walk_cost = FIRST_WALK_COST,
                                 .interval = paces[WATCH_TIMED].interval};
}

static void add_own_usage(void *sum, const struct tree_member *member) {
    struct cpu_usage *usage = sum;
    usage->user += member->info.user;
    usage->system += member->info.system;
    usage->cpu += member->cpu;
    usage->minor_faults += member->info.minor_faults;
    usage->major_faults += member->info.major_faults;
}

static void update(struct tree_watch *watch) {
    if (!watch->reaper) {
        size_t count;
        struct process_info *below = process_tree(watch->launcher, &count);
        if (count) watch->reaper = below->pid;
        free(below);
    }
    if (watch->reaper) tree_memory_update(&watch->tree, watch->reaper, add_own_usage, &watch->gone);
}

static bool any_runnable(const struct tree_memory *tree) {
    vector_each(member, &tree->members)
        if (process_is_runnable(&member->info)) return true;
    return false;
}

// Threads that hand work to each other can each be asleep when we come to it, so a second pass must
// find that none has run since.
static bool is_asleep(struct tree_watch *watch) {
    if (any_runnable(&watch->tree)) return false;
    // Waiting for us to take its output is not the program's doing, and no turn hides it.
    struct process_info reaper;
    if (process_read(watch->reaper, &reaper) && process_is_runnable(&reaper)) return false;
    double used = tree_watch_seen(watch).cpu;
    update(watch);
    return watch->tree.living && !any_runnable(&watch->tree) &&
           tree_watch_seen(watch).cpu - used < 1e-9;
}

static void walk(struct tree_watch *watch) {
    double before = own_cpu_time(), bytes = watch->tree.summed;
    // It settles the doubt of earlier looks too, unless the tree has shrunk since.
    if (watch->tree.total + watch->tree.doubt >= 0.95 * watch->ceiling) watch->ceiling = 0;
    tree_memory_walk(&watch->tree);
    update(watch);
    double cost = own_cpu_time() - before;
    watch->walking += cost;
    watch->walk_cost = cost / bytes;
    watch->walks++;
}

static bool needs_walk(const struct tree_watch *watch, double elapsed) {
    const struct tree_memory *tree = &watch->tree;
    double cost = watch->walk_cost * tree->summed;
    return tree->doubt > fmax(0.01 * tree->total, resident_step()) &&
           watch->walking + cost <= paces[watch->pace].walking * elapsed;
}

static struct memory_moment higher(struct memory_moment a, struct memory_moment b) {
    return b.bytes >= a.bytes ? b : a;
}

static void add_moment(struct tree_watch *watch, struct memory_moment moment) {
    moment_list *moments = &watch->moments;
    if (moment.time >= watch->interval * MOST_MOMENTS) watch->interval *= 2;
    vector_push(moments, moment);
    size_t kept = 1;
    for (size_t i = 1; i < moments->count; i++) {
        struct memory_moment *last = &moments->items[kept - 1], next = moments->items[i];
        if (floor(next.time / watch->interval) == floor(last->time / watch->interval))
            *last = higher(*last, next);
        else
            moments->items[kept++] = next;
    }
    moments->count = kept;
}

static void record(struct tree_watch *watch) {
    const struct tree_memory *tree = &watch->tree;
    if (!tree->living) return;
    vector_each(member, &tree->members) watch->ignores_children |= member->info.ignores_children;
    if (tree->living > watch->processes) watch->processes = tree->living;
    watch->largest = fmax(watch->largest, tree->largest);
    if (tree->living > 1) watch->peak = fmax(watch->peak, tree->total);
    watch->ceiling = fmax(watch->ceiling, tree->total + tree->data_doubt);
    add_moment(watch, (struct memory_moment){clock_now() - watch->started, tree->total});
}

double tree_watch_tend(struct tree_watch *watch) {
    double now = clock_now(), elapsed = now - watch->started;
    if (now < watch->due) return watch->due - now;
    double before = own_cpu_time();
    update(watch);
    if (watch->tree.living) {
        watch->looks++;
        watch->asleep += is_asleep(watch);
    }
    double cost = own_cpu_time() - before + WAKING_COST;
    if (needs_walk(watch, elapsed)) walk(watch);
    record(watch);
    // One look that was held up must not leave the tree unwatched for hundreds of times as long.
    double usual_cost = fmin(cost, watch->look_cost);
    watch->look_cost = cost;
    double pause = fmax(usual_cost / paces[watch->pace].looking, paces[watch->pace].interval);
    pause = fmax(pause, fmin(elapsed / LOOKS_IN_A_LONG_RUN, LONGEST_FREE_INTERVAL));
    watch->due = clock_now() + pause;
    return pause;
}

void tree_watch_look_closely(struct tree_watch *watch) {
    double walking = watch->walking;
    update(watch);
    if (watch->tree.living > 1) walk(watch);
    watch->walking = walking; // nothing is being timed, so it is not charged
    record(watch);
}

bool peak_is_notably_above(double peak, double other) {
    return peak > 1.05 * other + 4 * MIB;
}

struct cpu_usage tree_watch_seen(const struct tree_watch *watch) {
    struct cpu_usage usage = watch->gone;
    vector_each(member, &watch->tree.members) add_own_usage(&usage, member);
    return usage;
}

static void add_children_usage(struct cpu_usage *usage, const struct process_info *info) {
    usage->user += info->child_user;
    usage->system += info->child_system;
    usage->cpu += info->child_user + info->child_system;
    usage->minor_faults += info->child_minor_faults;
    usage->major_faults += info->child_major_faults;
}

struct cpu_usage tree_watch_accounted(const struct tree_watch *watch) {
    struct cpu_usage usage = {0};
    vector_each(member, &watch->tree.members) {
        add_own_usage(&usage, member);
        add_children_usage(&usage, &member->info);
    }
    struct process_info reaper;
    if (process_read(watch->reaper, &reaper)) add_children_usage(&usage, &reaper);
    return usage;
}

void tree_watch_free(struct tree_watch *watch) {
    tree_memory_free(&watch->tree);
    vector_free(&watch->moments);
}
