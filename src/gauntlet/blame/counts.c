#include "blame/counts.h"

#include <math.h>
#include <string.h>

_Static_assert((int)CALL_COUNT == BLAME_CALLS, "the result has a figure for each kind of call");

// Returns the number of calls of all kinds.
static double write_totals(struct blame_entry *entry, const struct census_ledger *ledger) {
    double sizes[SIZE_BINS] = {0}, all_calls = 0;
    memset(entry->calls, 0, sizeof entry->calls);
    entry->allocations = entry->bytes = 0;
    for (const struct tally *tally = ledger->tallies; tally < ledger->tallies + LEDGER_TALLIES;
         tally++) {
        for (size_t call = 0; call < CALL_COUNT; call++)
            entry->calls[call] += (double)tally->calls[call];
        for (size_t bin = 0; bin < SIZE_BINS; bin++) sizes[bin] += (double)tally->sizes[bin];
        entry->bytes += (double)tally->bytes;
    }
    for (size_t bin = 0; bin < SIZE_BINS; bin++) {
        double limit = bin + 1 < SIZE_BINS ? ldexp(8, (int)bin) : NAN;
        if (sizes[bin] > 0) vector_push(&entry->sizes, (struct bin){limit, sizes[bin]});
        entry->allocations += sizes[bin];
    }
    for (size_t call = 0; call < CALL_COUNT; call++) all_calls += entry->calls[call];
    return all_calls;
}

static void write_lifetimes(struct blame_entry *entry, const stack_list *stacks) {
    struct figures all = {0};
    vector_each(stack, stacks) figures_add(&all, &stack->figures);
    double watched = fmax(all.blocks - all.untracked, 1);
    for (size_t bin = 0; bin < LIFETIME_BINS; bin++)
        vector_push(&entry->lifetimes,
                    (struct bin){lifetime_limit(bin), all.lifetimes[bin] / watched});
    entry->never_freed = (all.blocks - all.untracked - all.freed) / watched;
    entry->freed_by_another_thread = all.freed_remotely / fmax(all.freed, 1);
}

static void write_curve(struct blame_entry *entry, const struct memory_curve *curve) {
    for (size_t i = 0; i < curve->count; i++) {
        vector_push(&entry->memory.time, curve->points[i].time);
        vector_push(&entry->memory.live, curve->points[i].live);
        vector_push(&entry->memory.resident, curve->points[i].resident);
    }
}

void counts_write(struct blame_entry *entry, const struct inquiry *census, struct namer *namer,
                  struct costs costs) {
    const struct census_ledger *ledger = census->census;
    stack_list stacks = stacks_of(ledger);
    costs.calls = write_totals(entry, ledger);
    write_lifetimes(entry, &stacks);
    entry->peak_live = (double)ledger->peak_live;
    write_curve(entry, &census->curve);
    sites_write(entry, &stacks, ledger, namer, &costs);
    stacks_write(entry, &stacks, ledger, namer);
    vector_free(&stacks);
}
