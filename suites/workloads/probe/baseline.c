/* Keeps the probe's own memory out of its figures. */
#include "probe.h"

double scale = 1, resident_at_start;

double resident(void) {
    return resident_mib() - resident_at_start;
}

void **table(size_t count) {
    double before = resident();
    void **slots = outside_heap(count * sizeof *slots);
    resident_at_start += resident() - before;
    return slots;
}
