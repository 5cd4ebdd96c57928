/* Keeps the probe's own memory out of its figures. */
#include "probe.h"

double scale = 1, resident_at_start;
bool counts_stranded;

double resident(void) {
    double added = resident_mib() - resident_at_start;
    return counts_stranded ? added + stranded_mib() : added;
}

void **table(size_t count) {
    double before = resident_mib();
    void **slots = outside_heap(count * sizeof *slots);
    resident_at_start += resident_mib() - before;
    return slots;
}
