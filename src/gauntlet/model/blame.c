#include "model/blame.h"

static const struct schema estimate =
    RECORD(struct estimate, FIELD(struct estimate, value), FIELD(struct estimate, low),
           FIELD(struct estimate, high));

_Static_assert(offsetof(struct call_site, place) == 0, "see PLACE_FIELDS");
static const struct schema advice = RECORD(struct advice, FIELD(struct advice, kind),
                                           FIELD(struct advice, gain), FIELD(struct advice, text));
#define S struct call_site
static const struct schema site =
    RECORD(S, PLACE_FIELDS, NESTED(S, callers, LIST_OF(&code_place_schema)), FIELD(S, allocations),
           FIELD(S, bytes), FIELD(S, smallest), FIELD(S, largest), FIELD(S, freed),
           FIELD(S, median_life_under), FIELD(S, most_alive), NESTED(S, advice, &advice));

#define T struct named_stack
static const struct schema stack =
    RECORD(T, FIELD(T, frames), FIELD(T, allocations), FIELD(T, bytes));
#undef T

#define T struct cpu_split
static const struct schema cpu = RECORD(T, FIELD(T, seconds), NESTED(T, allocator, &estimate),
                                        NESTED(T, kernel, &estimate), NESTED(T, rest, &estimate));
#undef T

#define T struct difference_split
static const struct schema difference = RECORD(
    T, FIELD(T, metric), FIELD(T, seconds), FIELD(T, waiting), NESTED(T, allocator, &estimate),
    NESTED(T, kernel, &estimate), NESTED(T, placement, &estimate), NESTED(T, elsewhere, &estimate));
#undef T

#define T struct heap_curve
static const struct schema memory = RECORD(T, FIELD(T, time), FIELD(T, live), FIELD(T, resident));
#undef T

#define T struct instrument
static const struct schema instrument =
    RECORD(T, FIELD(T, sampler), FIELD(T, perf_error), FIELD(T, timing_runs), FIELD(T, samples),
           FIELD(T, timing_cost), FIELD(T, census_cost));
#undef T

// The number at `place` in a struct or an array of nothing but numbers.
#define NTH(place, key)                                                                            \
    { key, (place) * sizeof(double), .schema = &number_schema }
static const struct schema size_bin = RECORD(struct bin, NTH(0, "up_to"), NTH(1, "allocations"));
static const struct schema lifetime_bin = RECORD(struct bin, NTH(0, "under"), NTH(1, "share"));
const struct schema blame_calls_schema =
    RECORD(double[BLAME_CALLS], NTH(0, "malloc"), NTH(1, "calloc"), NTH(2, "realloc"),
           NTH(3, "posix_memalign"), NTH(4, "aligned_alloc"), NTH(5, "memalign"), NTH(6, "valloc"),
           NTH(7, "new"), NTH(8, "free"), NTH(9, "delete"));

#define T struct blame_entry
bool blame_has_figures(const void *entry) {
    return !schema_is_absent(&cpu, &((const T *)entry)->cpu);
}

static bool has_cause(const void *entry) {
    return ((const T *)entry)->cause != NULL;
}

#define MEASURED .applies = blame_has_figures
// clang-format off
const struct schema blame_entry_schema = RECORD(T,
    FIELD(T, benchmark),
    FIELD(T, variant),
    FIELD(T, baseline),
    FIELD(T, reason),
    FIELD(T, allocations),
    FIELD(T, cause),
    FIELD(T, sentence),
    FIELD(T, same_program, .applies = has_cause),
    NESTED(T, difference, &difference, .optional = true),
    FIELD(T, memory_cause),
    FIELD(T, memory_sentence, .optional = true),
    NESTED(T, peak_split, &memory_split_schema, .optional = true),
    NESTED(T, cpu, &cpu, MEASURED),
    FIELD(T, ceiling, MEASURED),
    FIELD(T, bytes, MEASURED),
    FIELD(T, peak_live, MEASURED),
    FIELD(T, peak_resident, MEASURED),
    NESTED(T, calls, &blame_calls_schema, MEASURED),
    NESTED(T, sizes, LIST_OF(&size_bin), MEASURED),
    NESTED(T, lifetimes, LIST_OF(&lifetime_bin), MEASURED),
    FIELD(T, never_freed, MEASURED),
    FIELD(T, freed_by_another_thread, MEASURED),
    NESTED(T, memory, &memory, MEASURED),
    NESTED(T, sites, LIST_OF(&site), MEASURED),
    FIELD(T, frames, MEASURED),
    NESTED(T, stacks, LIST_OF(&stack), MEASURED),
    NESTED(T, instrument, &instrument, MEASURED));
// clang-format on
