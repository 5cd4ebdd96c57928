// The figures that one run gives.
#pragma once

#include "model/metric.h"
#include "process/patterns.h"
#include "trial/plan.h"

// Its strings are constants, or belong to the plan.
struct reading {
    const char *benchmark; // NULL for that of the run
    const char *metric, *unit;
    enum direction better;
    double value;
    bool is_own;
    unsigned processes; // of a resident size: the most that it had to add up; else 0
};
typedef VECTOR(struct reading) reading_list;

void readings_add(reading_list *readings, enum own_metric metric, double value);
void readings_add_resident(reading_list *readings, enum own_metric metric, double bytes,
                           size_t processes);
// NULL if it was not read.
struct reading *readings_find(const reading_list *readings, enum own_metric metric);
// 0 if it was not read.
double readings_get(const reading_list *readings, enum own_metric metric);

// Those that a run will give, with or without a memory limit, as zeros.
reading_list readings_foreseen(const struct benchmark_plan *benchmark, bool limited);

// Adds the figures that the benchmark takes from a run's output, and checks what it expects there.
// Fails with a phrase such as "printed no ...".
bool readings_from_output(reading_list *readings, const struct benchmark_plan *benchmark,
                          struct slice out, struct slice err, struct error *why);
