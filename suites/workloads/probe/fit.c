/* The probes that measure what live blocks cost in memory. */
#include "probe.h"

static double overhead_between(size_t least, size_t most, double mib) {
    uint64_t state = 1;
    size_t asked = 0;
    while ((double)asked < mib * MIB * scale) {
        size_t size = least + draw(&state, most - least + 1);
        filled(size);
        asked += size;
    }
    return resident() * MIB / (double)asked;
}

double fit_small(void) {
    return overhead_between(1, KIB, 10);
}

double fit_medium(void) {
    return overhead_between(KIB, 64 * KIB, 100);
}

double fit_4368(void) {
    return overhead_between(4368, 4368, 100);
}

double grow_peak(void) {
    grow();
    return status_mib("VmHWM:") / (256 * scale);
}

double zeroed(void) {
    for (int i = 0; i < 16; i++)
        if (!calloc((size_t)scaled(64, scale), MIB)) fail("calloc");
    return resident();
}

double sparse(void) {
    for (long left = scaled(4000, scale); left > 0; left--) touched(256 * KIB);
    return resident();
}

static pthread_barrier_t barrier;
static double resident_with_threads;

static void light_worker(int index) {
    for (size_t size = 16; size <= 2 * KIB; size += size / 2) filled(size);
    pthread_barrier_wait(&barrier);
    if (index == 0) resident_with_threads = resident();
    pthread_barrier_wait(&barrier);
}

double per_thread(void) {
    int count = (int)scaled(500, scale);
    pthread_barrier_init(&barrier, NULL, count);
    in_threads(count, light_worker);
    return resident_with_threads * KIB / count;
}

double footprint(void) {
    filled(100);
    return resident_mib() * KIB;
}

double address_space(void) {
    filled(100);
    return status_mib("VmSize:");
}
