#include "blame/cause.h"

#include "base/buffer.h"
#include "base/units.h"

#include <math.h>

#define DOMINANT (2.0 / 3) // of all that pulls in the difference's direction
#define SAME_WORK 0.05     // by which the allocations of two runs of one program may differ

const char *cause_name(enum cause cause) {
    static const char *const names[] = {"allocator", "kernel", "placement",
                                        "elsewhere", "mixed",  "none"};
    return names[cause];
}

static double allocation_ratio(const struct case_file *file) {
    enum { INCIDENTAL = 200 }; // what another allocator's own libraries may allocate as they load
    double more = file->variant.allocations - file->baseline.allocations;
    return fabs(more) <= INCIDENTAL ? 1 : 1 + more / fmax(file->baseline.allocations, 1);
}

// A client that runs for a fixed time gets less work from a slower server, in the same CPU time.
static double work_ratio(const struct case_file *file) {
    double slowdown = log(file->slowdown);
    bool fixed_time = file->is_rate && fabs(log(file->wall_ratio.value)) < fabs(slowdown) / 4;
    bool less_work = -log(allocation_ratio(file)) / slowdown > 0.5;
    return fixed_time && less_work ? file->wall_ratio.value / file->slowdown : 1;
}

static struct measure scaled(double baseline, struct estimate ratio, double work) {
    return (struct measure){baseline * ratio.value / work,
                            baseline * (ratio.high - ratio.low) / 2 / work};
}

static void add_to(struct measure *sum, struct measure more) {
    *sum = (struct measure){sum->value + more.value, hypot(sum->margin, more.margin)};
}

static double clamp_toward(double value, double limit) {
    return fmin(fmax(value, fmin(limit, 0)), fmax(limit, 0));
}

// Threads can put more into CPU time than into the clock's; only the reverse needs explaining.
// And only as far as the program slept: to wait for a busy CPU just stretches the CPU time.
static void add_waiting(struct explanation *explanation, const struct case_file *file,
                        double work) {
    struct measure wall = scaled(file->baseline_wall, file->wall_ratio, work);
    double longer = wall.value - file->baseline_wall, waiting = longer - explanation->total;
    waiting = clamp_toward(file->variant.asleep / work - file->baseline.asleep, waiting);
    if (waiting * longer <= 0 || waiting * log(file->slowdown) <= 0) return;
    double blocked = clamp_toward(file->variant.blocked / work - file->baseline.blocked, waiting);
    double margin = fmin(wall.margin, fabs(waiting));
    add_to(&explanation->parts[CAUSE_ALLOCATOR],
           (struct measure){blocked, margin * blocked / waiting});
    add_to(&explanation->parts[CAUSE_ELSEWHERE],
           (struct measure){waiting - blocked, margin * (1 - blocked / waiting)});
    explanation->waiting = waiting;
    explanation->total += waiting;
}

static struct explanation split(const struct case_file *file) {
    double work = work_ratio(file), before = file->baseline_cpu;
    struct measure after = scaled(before, file->cpu_ratio, work);
    // Nothing but the blocks differs, if the same code does the same work.
    bool blocks_alone = file->same_program && file->allocator_differs &&
                        (work != 1 || fabs(allocation_ratio(file) - 1) < SAME_WORK);
    const enum cause part_of[SHARE_KINDS] = {CAUSE_ALLOCATOR, CAUSE_KERNEL,
                                             blocks_alone ? CAUSE_PLACEMENT : CAUSE_ELSEWHERE,
                                             CAUSE_ELSEWHERE};
    struct explanation explanation = {.total = after.value - before};
    for (size_t kind = 0; kind < SHARE_KINDS; kind++) {
        struct measure old = file->baseline.shares[kind], new = file->variant.shares[kind];
        double margin =
            hypot(hypot(new.margin *after.value, old.margin * before), new.value *after.margin);
        add_to(&explanation.parts[part_of[kind]],
               (struct measure){new.value *after.value - old.value *before, margin});
    }
    add_waiting(&explanation, file, work);
    return explanation;
}

// Each part's share of all that pulls in the direction of the verdict.
static void weigh(const struct explanation *explanation, double direction,
                  double weights[PART_COUNT]) {
    double sum = 0;
    for (size_t part = 0; part < PART_COUNT; part++)
        sum += weights[part] = fmax(direction * explanation->parts[part].value, 0);
    for (size_t part = 0; part < PART_COUNT; part++) weights[part] /= sum > 0 ? sum : 1;
}

static enum cause choose(const struct case_file *file, const struct explanation *explanation,
                         const double weights[PART_COUNT]) {
    if (explanation->total * log(file->slowdown) <= 0) return CAUSE_MIXED;
    // Two programs allocate differently as a matter of course. That is no cause unless it is most.
    if (!file->same_program && weights[CAUSE_ELSEWHERE] >= 0.5) return CAUSE_ELSEWHERE;
    for (enum cause part = 0; part < CAUSE_MIXED; part++) {
        const struct measure *measure = &explanation->parts[part];
        if (weights[part] >= DOMINANT && fabs(measure->value) > measure->margin) return part;
    }
    return CAUSE_MIXED;
}

static char *describe_mixed(const struct explanation *explanation, double direction,
                            const double weights[PART_COUNT]) {
    static const char *const phrases[] = {"inside malloc and free", "in faults and mapping calls",
                                          "from the placement of blocks", "elsewhere"};
    if (explanation->total * direction <= 0)
        return xstrdup("The time that it takes does not follow the main metric, so no part of that "
                       "time can account for the difference.");
    struct buffer text = {0};
    const char *lead = weights[CAUSE_ELSEWHERE] <= 1 - DOMINANT
                           ? "It is mostly the allocator's doing, but in no one way: about "
                           : "No one cause stands out: about ";
    for (size_t part = 0; part < PART_COUNT; part++) {
        if (weights[part] < 0.05) continue;
        buffer_printf(&text, "%s%.0f%%%s %s", lead, 100 * weights[part],
                      text.length ? "" : " of the difference is", phrases[part]);
        lead = ", ";
    }
    buffer_putc(&text, '.');
    return buffer_take(&text);
}

static char *describe(const struct case_file *file, const struct explanation *explanation) {
    bool worse = file->slowdown > 1, waits = explanation->waiting / explanation->total > 0.5;
    const char *how = worse ? "slower" : "faster", *more = worse ? "more" : "less";
    struct figure part = format_time(fabs(explanation->parts[explanation->cause].value));
    struct figure total = format_time(fabs(explanation->total));
    switch (explanation->cause) {
    case CAUSE_ALLOCATOR:
        return xformat("It is %s because it spends %s %s %sinside malloc and free, in a difference "
                       "of %s.",
                       how, part.text, more, waits ? "running or asleep " : "", total.text);
    case CAUSE_KERNEL:
        return xformat("It is %s because the kernel spends %s %s on its page faults and mapping "
                       "calls, in a difference of %s.",
                       how, part.text, more, total.text);
    case CAUSE_PLACEMENT:
        return xformat("It is %s because the same code takes %s %s on the blocks that it was "
                       "given, in a difference of %s.",
                       how, part.text, more, total.text);
    default:
        return xformat("It is %s, but the allocator cannot account for that: it spends %s %s %s, "
                       "in a difference of %s.",
                       how, part.text, more,
                       waits ? "waiting" : "outside malloc, free and their faults", total.text);
    }
}

struct explanation explain(const struct case_file *file) {
    struct explanation explanation = split(file);
    bool differs = file->verdict == VERDICT_BETTER || file->verdict == VERDICT_WORSE;
    if (!differs || fabs(log(file->slowdown)) <= log1p(file->margin)) {
        explanation.cause = CAUSE_NONE;
        explanation.sentence =
            xstrdup(file->verdict == VERDICT_UNCLEAR
                        ? "No difference in time was found, though more rounds might find one."
                        : "No difference in time beyond the margin was found.");
        return explanation;
    }
    double direction = file->slowdown > 1 ? 1 : -1, weights[PART_COUNT];
    weigh(&explanation, direction, weights);
    explanation.cause = choose(file, &explanation, weights);
    explanation.sentence = explanation.cause == CAUSE_MIXED
                               ? describe_mixed(&explanation, direction, weights)
                               : describe(file, &explanation);
    return explanation;
}
