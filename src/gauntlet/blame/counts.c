#include "blame/counts.h"

#include <math.h>

struct totals {
    double calls[CALL_COUNT], sizes[SIZE_BINS], bytes;
    double allocations, all_calls;
};

static struct totals totals_of(const struct census_ledger *ledger) {
    struct totals totals = {0};
    for (size_t i = 0; i < LEDGER_TALLIES; i++) {
        const struct tally *tally = &ledger->tallies[i];
        for (size_t call = 0; call < CALL_COUNT; call++)
            totals.calls[call] += (double)tally->calls[call];
        for (size_t bin = 0; bin < SIZE_BINS; bin++) totals.sizes[bin] += (double)tally->sizes[bin];
        totals.bytes += (double)tally->bytes;
    }
    for (size_t bin = 0; bin < SIZE_BINS; bin++) totals.allocations += totals.sizes[bin];
    for (size_t call = 0; call < CALL_COUNT; call++) totals.all_calls += totals.calls[call];
    return totals;
}

static void write_totals(json_t *entry, const struct totals *totals) {
    static const char *const names[CALL_COUNT] = {
        "malloc",   "calloc", "realloc", "posix_memalign", "aligned_alloc",
        "memalign", "valloc", "new",     "free",           "delete"};
    finding_set_number(entry, "allocations", totals->allocations);
    finding_set_number(entry, "bytes", totals->bytes);
    json_t *calls = finding_add_object(entry, "calls"), *sizes = finding_add_array(entry, "sizes");
    for (size_t call = 0; call < CALL_COUNT; call++)
        finding_set_number(calls, names[call], totals->calls[call]);
    for (size_t bin = 0; bin < SIZE_BINS; bin++) {
        if (totals->sizes[bin] == 0) continue;
        json_t *row = finding_append_object(sizes);
        finding_set_number(row, "up_to", bin + 1 < SIZE_BINS ? ldexp(8, (int)bin) : NAN);
        finding_set_number(row, "allocations", totals->sizes[bin]);
    }
}

static void write_lifetimes(json_t *entry, const stack_list *stacks) {
    struct figures all = {0};
    vector_each(stack, stacks) figures_add(&all, &stack->figures);
    double watched = fmax(all.blocks - all.untracked, 1);
    json_t *lifetimes = finding_add_array(entry, "lifetimes");
    for (size_t bin = 0; bin < LIFETIME_BINS; bin++) {
        json_t *row = finding_append_object(lifetimes);
        finding_set_number(row, "under", lifetime_limit(bin));
        finding_set_number(row, "share", all.lifetimes[bin] / watched);
    }
    finding_set_number(entry, "never_freed", (all.blocks - all.untracked - all.freed) / watched);
    finding_set_number(entry, "freed_by_another_thread", all.freed_remotely / fmax(all.freed, 1));
}

static void write_curve(json_t *entry, const struct memory_curve *curve) {
    json_t *memory = finding_add_object(entry, "memory");
    json_t *time = finding_add_array(memory, "time"), *live = finding_add_array(memory, "live");
    json_t *resident = finding_add_array(memory, "resident");
    for (size_t i = 0; i < curve->count; i++) {
        json_array_append_new(time, finding_value(curve->points[i].time));
        json_array_append_new(live, finding_value(curve->points[i].live));
        json_array_append_new(resident, finding_value(curve->points[i].resident));
    }
}

void counts_write(json_t *entry, const struct inquiry *census, struct namer *namer,
                  struct costs costs) {
    const struct census_ledger *ledger = census->census;
    struct totals totals = totals_of(ledger);
    stack_list stacks = stacks_of(ledger);
    costs.calls = totals.all_calls;
    write_totals(entry, &totals);
    write_lifetimes(entry, &stacks);
    finding_set_number(entry, "peak_live", (double)ledger->peak_live);
    write_curve(entry, &census->curve);
    sites_write(entry, &stacks, ledger, namer, &costs);
    stacks_write(entry, &stacks, ledger, namer);
    vector_free(&stacks);
}
