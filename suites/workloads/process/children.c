/* The benchmarks that make processes. Children keep the environment, LD_PRELOAD included. */
#include "process.h"

#include <limits.h>
#include <unistd.h>

static char tiny_program[PATH_MAX];

static void find_tiny_program(void) {
    static const char name[] = "tiny";
    if (readlink("/proc/self/exe", tiny_program, sizeof tiny_program - sizeof name) < 0)
        fail("/proc/self/exe");
    memcpy(strrchr(tiny_program, '/') + 1, name, sizeof name);
}

static void fork_once(void) {
    pid_t child = fork();
    if (child == 0) _exit(0);
    reap(child);
}

double fork_process(void) {
    return time_operation(fork_once);
}

static void fork_and_execute(char *const *argv) {
    pid_t child = fork();
    if (child == 0) {
        execv(argv[0], argv);
        fail(argv[0]);
    }
    reap(child);
}

static void exec_once(void) {
    fork_and_execute((char *[]){tiny_program, NULL});
}

double exec_process(void) {
    find_tiny_program();
    return time_operation(exec_once);
}

/* The path goes in as $0, so that the shell takes none of it for syntax. */
static void shell_once(void) {
    fork_and_execute((char *[]){"/bin/sh", "-c", "\"$0\"", tiny_program, NULL});
}

double shell_process(void) {
    find_tiny_program();
    return time_operation(shell_once);
}
