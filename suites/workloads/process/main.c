/* process NAME [SCALE [HEAP]]: one column of the process table, measured with HEAP MiB of small
 * blocks in the heap. With no argument it lists the columns. */
#include "process.h"

#include <signal.h>
#include <stdio.h>

enum { HEAP_BLOCK = 128 };

static const struct column {
    const char *name, *what;
    double (*run)(void);
} columns[] = {
    {"null-call", "getppid", null_call},
    {"null-io", "the mean of reading a byte from /dev/zero and writing one to /dev/null", null_io},
    {"stat", "stat of an empty file, by path", stat_file},
    {"open-close", "open that file for reading, and close it", open_close},
    {"select-tcp", "select for writing on 100 duplicates of a loopback socket", select_tcp},
    {"signal-install", "sigaction", signal_install},
    {"signal-handle", "a signal to oneself, less the cost of kill(pid, 0)", signal_handle},
    {"fork", "fork a child that exits at once, and wait", fork_process},
    {"exec", "the same, with the child executing a tiny program", exec_process},
    {"shell", "the same, through /bin/sh -c", shell_process},
};

static void fill_heap(double mib) {
    for (long left = (long)(mib * MIB / HEAP_BLOCK); left > 0; left--) filled(HEAP_BLOCK);
}

int main(int argc, char **argv) {
    if (argc > 4) refuse("usage: process NAME [SCALE [HEAP]]");
    if (argc > 2) scale = scale_argument(argv[2]);
    /* If it were ignored, as it may be by inheritance, children would leave no status. */
    signal(SIGCHLD, SIG_DFL);

    for (const struct column *column = columns; column < columns + COUNT_OF(columns); column++) {
        if (argc < 2) {
            printf("%-15s %s\n", column->name, column->what);
        } else if (strcmp(argv[1], column->name) == 0) {
            if (argc > 3) fill_heap(number_argument("HEAP", argv[3], 0, 1e6));
            print_figure(column->name, column->run() * 1e9, "ns");
            return 0;
        }
    }
    if (argc > 1) refuse("no column named %s; run it with no argument for a list", argv[1]);
    return 0;
}
