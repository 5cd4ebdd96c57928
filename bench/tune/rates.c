// Prints how often a simulated `gauntlet tune --budget 2m` is right, for bench/tune.sh.
#include "base/alloc.h"
#include "simulation.h"

#include <stdio.h>

enum { TRIALS = 1000, BUDGET = 120 };

static void print_row(const struct host *host, double seconds) {
    struct random random = {2024};
    int recommended = 0, found = 0;
    double spent = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct program program = indifferent_program(seconds);
        recommended += simulate(&program, host, BUDGET, &random).recommended;
        program = planted_program(seconds, &random);
        struct simulated tuned = simulate(&program, host, BUDGET, &random);
        found += tuned.recommended && tuned.truth.time < 0.82;
        spent += tuned.seconds;
    }
    printf("| %s | %g s | %d of %d | %d of %d | %.0f s |\n", host->name, seconds, recommended,
           TRIALS, found, TRIALS, spent / TRIALS);
}

int main(void) {
    static const double seconds[] = {0.1, 0.5, 1, 2};
    puts("| Machine | One run | Recommended, where nothing helps | Found, where one setting does "
         "| Mean time to find it |\n| --- | ---: | ---: | ---: | ---: |");
    const struct host *hosts[] = {&calm_host, &noisy_host, &shared_host};
    for (size_t host = 0; host < COUNT_OF(hosts); host++)
        for (size_t i = 0; i < COUNT_OF(seconds); i++) print_row(hosts[host], seconds[i]);
}
