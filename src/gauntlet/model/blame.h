// What `gauntlet blame` found. Each member is the key of that name in docs/blame.md. A saved file
// may lack any of them, which leaves it absent as schema.h describes.
#pragma once

#include "model/estimate.h"
#include "model/growth.h"

struct advice {
    char *kind, *text;
    double gain;
};

struct call_site {
    struct code_place place;
    code_place_list callers;
    double allocations, bytes, smallest, largest, freed, median_life_under, most_alive;
    struct advice advice;
};

struct named_stack {
    number_list frames; // places in the entry's `frames`, outermost first
    double allocations, bytes;
};

// A bar of a histogram. The last may have no finite limit.
struct bin {
    double limit, amount;
};
typedef VECTOR(struct bin) bin_list;

struct cpu_split {
    double seconds;
    struct estimate allocator, kernel, rest; // shares of it
};

struct difference_split {
    char *metric;
    double seconds, waiting;
    struct estimate allocator, kernel, placement, elsewhere; // in seconds
};

struct heap_curve {
    number_list time, live, resident;
};

struct instrument {
    char *sampler, *perf_error;
    double timing_runs, samples, timing_cost, census_cost;
};

enum { BLAME_CALLS = 10 };

// One variant on one benchmark.
struct blame_entry {
    char *benchmark, *variant, *baseline;
    char *reason; // why it could not be instrumented
    char *cause, *sentence;
    bool same_program;
    struct difference_split difference;
    char *memory_cause, *memory_sentence;
    struct memory_split peak_split;

    struct cpu_split cpu;
    double ceiling, allocations, bytes, peak_live, peak_resident;
    double calls[BLAME_CALLS]; // named by the fields of blame_calls_schema
    bin_list sizes, lifetimes;
    double never_freed, freed_by_another_thread;
    struct heap_curve memory;
    VECTOR(struct call_site) sites;
    string_list frames;
    VECTOR(struct named_stack) stacks;
    struct instrument instrument;
};
typedef VECTOR(struct blame_entry) blame_list;

extern const struct schema blame_entry_schema, blame_calls_schema;

// Whether its instrumented runs were made.
bool blame_has_figures(const void *entry);
