/* probe [--charged] NAME [SCALE]: measures one behaviour of malloc. With no NAME it lists the
 * probes. With --charged, a huge page of which any part is resident counts in full. */
#include "probe.h"

#include <stdio.h>

static const struct probe {
    const char *name, *unit, *what;
    double (*run)(void);
} probes[] = {
    {"pair", "ns", "malloc and free of 64 bytes", pair},
    {"churn-small", "ns", "replace one of 4096 blocks of 8..512 bytes", churn_small},
    {"churn-medium", "ns", "replace one of 1024 blocks of 1..64 KiB", churn_medium},
    {"churn-large", "us", "replace and fill one of 8 blocks of 1..16 MiB", churn_large},
    {"first-touch", "ns", "allocate and fill a new 64-byte block", first_touch},
    {"relay", "ns", "one thread allocates, another frees", relay},
    {"short-threads", "us", "a thread that replaces 100 blocks and ends", short_threads},
    {"grow", "ms", "realloc to 256 MiB in steps of 4 KiB", grow},
    {"fork-big", "us", "fork and wait with a 256 MB heap", fork_big},
    {"start-up", "us", "start a process that allocates once", start_up},
    {"batch-small", "ns", "allocate 100,000 blocks of 16..256 bytes, then free them", batch_small},
    {"batch-medium", "ns", "allocate 1000 blocks of 1..8 KiB, then free them", batch_medium},
    {"temporaries", "ns", "make and drop a few blocks of 8..72 bytes", temporaries},
    {"swap-medium", "ns", "two threads replace blocks of 8..16000 bytes, and swap one in 8",
     swap_medium},
    {"large-pairs", "ns", "two threads each take and free 400 KiB", large_pairs},
    {"huge-scratch", "us", "take 64 MiB, fill 256 KiB of it, and free it", huge_scratch},
    {"trim-often", "us", "allocate and free 64 small blocks, then call malloc_trim", trim_often},
    {"columns", "ns", "read a row of 32 arrays of 400 KB", columns},
    {"fit-small", "x", "resident over asked, 10 MiB in 1..1024 bytes", fit_small},
    {"fit-medium", "x", "resident over asked, 100 MiB in 1..64 KiB", fit_medium},
    {"fit-4368", "x", "resident over asked, 100 MiB of a page plus a header", fit_4368},
    {"grow-peak", "x", "peak over final size in `grow`", grow_peak},
    {"phases", "x", "peak over live, five phases of 256 MiB in different sizes", phases},
    {"zeroed", "MiB", "resident after calloc of 1 GiB, untouched", zeroed},
    {"sparse", "MiB", "resident after touching one byte in each of 4000 blocks of 256 KiB", sparse},
    {"idle", "MiB", "resident 3 s after freeing 256 MiB, one thread", idle},
    {"idle-again", "MiB", "as idle, after three cycles", idle_again},
    {"idle-sparse", "MiB", "as idle, one block in 1000 kept", idle_sparse},
    {"idle-threads", "MiB", "resident 3 s after two sleeping threads freed 256 MiB each",
     idle_threads},
    {"per-thread", "KiB", "resident for each of 500 threads with 12 small blocks", per_thread},
    {"footprint", "KiB", "all that is resident after one malloc, files aside", footprint},
    {"address-space", "MiB", "address space after one malloc", address_space},
};

int main(int argc, char **argv) {
    counts_stranded = argc > 1 && strcmp(argv[1], "--charged") == 0;
    argc -= counts_stranded;
    argv += counts_stranded;
    if (argc > 3) refuse("usage: probe [--charged] NAME [SCALE]");
    if (argc > 2) scale = scale_argument(argv[2]);
    /* What start-up starts. */
    if (argc > 1 && strcmp(argv[1], "nothing") == 0) return !filled(100);

    for (const struct probe *probe = probes; probe < probes + COUNT_OF(probes); probe++) {
        if (argc < 2) {
            printf("%-14s %-4s %s\n", probe->name, probe->unit, probe->what);
        } else if (strcmp(argv[1], probe->name) == 0) {
            resident_at_start = resident_mib();
            print_figure(probe->name, probe->run(), probe->unit);
            return 0;
        }
    }
    if (argc > 1) refuse("no probe named %s; run it with no argument for a list", argv[1]);
    return 0;
}
