/* Runs the named cases, or all.
 *
 *   cases [--emulated] [--divide N] [NAME...]
 */
#include "cases.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_CASES = 100, SKIPPED = 77, HANG_SECONDS = 200 };

static struct test_case {
    const char *name;
    void (*run)(void);
    enum needs needs;
} cases[MOST_CASES];
static size_t case_count, divisor = 1;

// clang-format off
const size_t telling_sizes[TELLING_SIZES] = {
    1, 8, 16, 24, 40, 1000, KIB, KIB + 1, 4 * KIB, 32 * KIB, 64 * KIB + 1, 128 * KIB, 128 * KIB + 1,
    MIB, 5 * MIB, 32 * MIB - 1, 32 * MIB, 40 * MIB};
// clang-format on

void add_case(const char *name, void (*run)(void), enum needs needs) {
    CHECK(case_count < MOST_CASES);
    cases[case_count++] = (struct test_case){name, run, needs};
}

size_t repeats(size_t full) {
    return (full + divisor - 1) / divisor;
}

void skip(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    _Exit(SKIPPED);
}

static void read_to_end(int fd, char *text, size_t size) {
    size_t length = 0;
    for (ssize_t got; (got = read(fd, text + length, size - 1 - length)) > 0;) length += got;
    text[length] = '\0';
    close(fd);
}

size_t status_number(const char *field) {
    char text[8 * KIB];
    read_to_end(open("/proc/self/status", O_RDONLY), text, sizeof text);
    const char *line = strstr(text, field);
    CHECK(line);
    return strtoull(line + strlen(field) + 1, NULL, 10);
}

static pid_t start_child(void (*body)(void), int error_fd) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child) return child;
    dup2(error_fd, STDERR_FILENO);
    alarm(HANG_SECONDS);
    body();
    _exit(0);
}

static int wait_for(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

int run_in_child(void (*body)(void), char *text, size_t size) {
    if (!text) return wait_for(start_child(body, STDERR_FILENO));
    int ends[2];
    CHECK(pipe(ends) == 0);
    pid_t child = start_child(body, ends[1]);
    close(ends[1]);
    read_to_end(ends[0], text, size);
    return wait_for(child);
}

pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* Too short for a huge page, which would be the kernel's cost and not the allocator's. */
    CHECK(pthread_attr_setstacksize(&attributes, 256 * KIB) == 0);
    CHECK(pthread_create(&thread, &attributes, body, argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

void *join_thread(pthread_t thread) {
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

void *allocate_chain(size_t count, size_t size) {
    void *chain = NULL;
    for (void **block; count-- && (block = malloc(size)); chain = block) *block = chain;
    return chain;
}

size_t free_chain(void *chain) {
    size_t count = 0;
    for (void *next; chain; chain = next, count++) {
        next = *(void **)chain;
        free(chain);
    }
    return count;
}

static double cpu_seconds_of_children(void) {
    struct tms used;
    times(&used);
    return (double)(used.tms_cutime + used.tms_cstime) / (double)sysconf(_SC_CLK_TCK);
}

static bool passes(const struct test_case *test) {
    double before = cpu_seconds_of_children();
    int status = run_in_child(test->run, NULL, 0);
    bool skipped = WIFEXITED(status) && WEXITSTATUS(status) == SKIPPED;
    const char *verdict = skipped ? "skipped" : status ? "FAILED" : "ok";
    printf("%-7s %5.2f s  %s", verdict, cpu_seconds_of_children() - before, test->name);
    if (WIFSIGNALED(status)) printf(" (%s)", strsignal(WTERMSIG(status)));
    puts("");
    fflush(stdout);
    return skipped || !status;
}

static bool is_named(const char *name, char **names) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names != NULL;
}

int main(int argc, char **argv) {
    char **names = argv + (argc > 0);
    bool emulated = *names && strcmp(*names, "--emulated") == 0;
    names += emulated;
    if (*names && strcmp(*names, "--divide") == 0 && names[1]) {
        divisor = strtoul(names[1], NULL, 10);
        names += 2;
    }
    CHECK(divisor > 0 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    printf("pages of %ld bytes\n", sysconf(_SC_PAGESIZE));
    fflush(stdout);
    size_t ran = 0, failed = 0;
    for (struct test_case *test = cases; test < cases + case_count; test++) {
        if ((*names && !is_named(test->name, names)) || (emulated && test->needs == NATIVE))
            continue;
        ran++;
        failed += !passes(test);
    }
    CHECK(ran > 0);
    return failed > 0;
}
