#include "blame/peaks.h"

#include "base/units.h"
#include "growth/follow.h"
#include "process/interrupt.h"

#include <math.h>

// An allocator's own code and records take about this much, and a peak varies by about this share.
#define LEAST_DIFFERENCE 0x1p20
#define LEAST_SHARE 0.05
// The instrumented runs must show this share of the plain runs' difference.
#define LEAST_SHOWN 0.3

static double plain_peak(const struct dossier *dossier) {
    return usage_median(&dossier->plain).peak_resident;
}

bool peaks_differ(const struct dossier *dossier, const struct dossier *baseline, double margin) {
    double own = plain_peak(dossier), other = plain_peak(baseline);
    return fabs(own - other) >=
           fmax(LEAST_DIFFERENCE, fmax(margin, LEAST_SHARE) * fmin(own, other));
}

// Memory often stays at its peak after the blocks that raised it are gone.
static const struct look *look_that_raised_peak(const history *looks) {
    const struct look *peak = history_peak(looks), *fullest = peak;
    vector_each(look, looks) {
        if (look_resident(look) >= 0.98 * look_resident(peak) &&
            look->parts[MEMORY_LIVE] > fullest->parts[MEMORY_LIVE])
            fullest = look;
    }
    return fullest;
}

static struct memory_split split_at_peak(const history *looks) {
    const struct look *look = look_that_raised_peak(looks), *before = look;
    struct memory_split split;
    for (size_t part = 0; part < MEMORY_PARTS; part++) split.parts[part] = round(look->parts[part]);
    // While realloc copies a block, both copies are live.
    while (before > looks->items && before->is_moving) before--;
    double copied = round(fmax(look->parts[MEMORY_OUTSIDE] - before->parts[MEMORY_OUTSIDE], 0));
    split.parts[MEMORY_OUTSIDE] -= copied;
    split.parts[MEMORY_LIVE] += copied;
    return split;
}

bool peak_take_split(struct dossier *dossier, struct workspace *workspace, struct trial trial,
                     struct error *error) {
    struct following following = {.watch.is_brief = true};
    trial.skip_idle = true;
    trial.memory = 0; // the tap's tables must not push the program over a limit
    bool ran = following_run(&following, workspace, trial, error) &&
               (!interrupt_signal() || error_set(error, "interrupted"));
    if (ran && !following.refusal && !following.outcome.failed) {
        dossier->entry.peak_split = split_at_peak(&following.watch.looks);
    }
    following_free(&following);
    return ran;
}

void peak_write_cause(struct dossier *dossier, const struct dossier *baseline, double margin) {
    static const char *const stories[MEMORY_PARTS] = {
        [MEMORY_LIVE] =
            "live blocks: more of them, more rounding, or untouched pages made resident",
        [MEMORY_FRAGMENTATION] = "fragmentation: free space in pages that live blocks pin",
        [MEMORY_RETAINED] = "retained memory: free pages that the allocator keeps",
        [MEMORY_OUTSIDE] = "outside the blocks: stacks, mappings, records, unused huge pages"};
    struct blame_entry *entry = &dossier->entry;
    if (!peaks_differ(dossier, baseline, margin)) {
        entry->memory_cause = xstrdup("none");
        return;
    }
    double difference = plain_peak(dossier) - plain_peak(baseline), shown = 0;
    double more[MEMORY_PARTS]; // in the direction of the difference
    enum memory_part most = 0;
    for (enum memory_part part = 0; part < MEMORY_PARTS; part++) {
        more[part] = copysign(1, difference) *
                     (entry->peak_split.parts[part] - baseline->entry.peak_split.parts[part]);
        shown += more[part];
        if (more[part] > more[most]) most = part;
    }
    struct buffer text = {0};
    buffer_printf(&text, "Its peak memory is %s %s, at %s against %s",
                  format_size(fabs(difference)).text, difference > 0 ? "higher" : "lower",
                  format_size(plain_peak(dossier)).text, format_size(plain_peak(baseline)).text);
    if (shown >= LEAST_SHOWN * fabs(difference)) {
        entry->memory_cause = xstrdup(memory_part_name(most));
        buffer_printf(&text, "; %s of the difference is %s.",
                      format_size(fmin(more[most], fabs(difference))).text, stories[most]);
    } else {
        buffer_puts(&text, ", but the instrumented runs did not show that.");
    }
    entry->memory_sentence = buffer_take(&text);
}
