/* threads WORKLOAD THREADS [SCALE]: a threaded pattern. With no argument it lists them. */
#include "threads.h"

#include <stdio.h>

enum { MOST_THREADS = 1024 };

int thread_count;
double scale = 1;

static const struct workload {
    const char *name, *what;
    double (*time)(void); /* one of these two is set */
    void (*print)(void);
} workloads[] = {
    {"server", "threads replace random blocks, then pass their tables to new threads",
     .time = server},
    {"producer-consumer", "half of the threads allocate, the others free",
     .time = producer_consumer},
    {"exchange", "threads keep some blocks, swap others, and are restarted", .time = exchange},
    {"own-blocks", "threads replace their own blocks", .time = own_blocks},
    {"false-sharing", "threads write to tiny blocks that may share a cache line",
     .time = false_sharing},
    {"latency", "the 99.99th percentile and the longest of malloc and of free", .print = latency},
    {"creep", "resident memory early and late in 100 million operations", .print = creep},
};

static const struct workload *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (strcmp(name, workloads[i].name) == 0) return &workloads[i];
    refuse("no workload named %s; run it with no argument for a list", name);
}

int main(int argc, char **argv) {
    if (argc == 1) {
        for (size_t i = 0; i < COUNT_OF(workloads); i++)
            printf("%-18s %s\n", workloads[i].name, workloads[i].what);
        return 0;
    }
    if (argc < 3 || argc > 4) refuse("usage: threads WORKLOAD THREADS [SCALE]");
    const struct workload *workload = find(argv[1]);
    thread_count = (int)number_argument("THREADS", argv[2], 1, MOST_THREADS);
    if (argc > 3) scale = scale_argument(argv[3]);

    if (workload->print) {
        workload->print();
        return 0;
    }
    double time = workload->time();
    print_figure("peak", status_mib("VmHWM:"), "MiB");
    print_figure(workload->name, time, "ns");
    return 0;
}
