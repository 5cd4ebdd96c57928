/* generated SEED [FIRST LAST]: runs the workload that a seed stands for, or only some of its
 * phases, counted from 1. Prints a line for each: the peak so far in MiB, and what the phase did.
 * bench/generated.py compares the peaks with the system allocator's. */
#include "recipe.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2 && argc != 4) refuse("usage: generated SEED [FIRST LAST]");
    static struct recipe recipe;
    draw_recipe(&recipe, (uint64_t)number_argument("SEED", argv[1], 0, 1e15));
    int first = 1, last = recipe.phase_count;
    if (argc == 4) {
        first = (int)number_argument("FIRST", argv[2], 1, last);
        last = (int)number_argument("LAST", argv[3], first, last);
    }

    double peaks[MOST_PHASES];
    run_recipe(&recipe, first - 1, last - 1, peaks);
    for (int i = first - 1; i < last; i++) {
        printf("%.1f ", peaks[i]);
        print_phase(&recipe.phases[i]);
    }
    return 0;
}
