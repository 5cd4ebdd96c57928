// A made-up program and machine, put through tune's own search and confirming race.
#pragma once

#include "base/random.h"

#include <stdbool.h>
#include <stddef.h>

enum { ALLOCATORS = 5, SETTINGS_EACH = 6 };

// A run's true time and memory are the products of those of its allocator and its settings.
struct effect {
    double time, memory;
};

struct program {
    double seconds;
    struct effect allocators[ALLOCATORS], settings[ALLOCATORS * SETTINGS_EACH];
};

struct host {
    const char *name;
    double jitter; // the spread of a run's time, with a long slow tail
    double drift;  // the spread of the machine's speed, which wanders over about five seconds
    double
        steps; // how much slower it is beside a neighbour, who comes and goes every ten runs or so
    double stalls; // the share of runs that take half as long again
};
extern const struct host calm_host, noisy_host, shared_host;

struct simulated {
    bool recommended;
    struct effect truth; // of what was proposed
    size_t settings;     // in what was proposed
    size_t runs;         // of the search
    double seconds;      // in all
};

// Nothing makes any difference to it.
struct program indifferent_program(double seconds);
// One setting, drawn at random, makes it 20% faster. The other allocators and settings make it up
// to 5% faster or 15% slower.
struct program planted_program(double seconds, struct random *random);

struct simulated simulate(const struct program *program, const struct host *host, double budget,
                          struct random *random);
