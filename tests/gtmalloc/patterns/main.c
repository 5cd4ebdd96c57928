/* patterns NAME [NUMBER...]: prints one pattern's figure. With no argument it lists them. */
#include "patterns.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

char *checked(void *block) {
    if (!block) fail("allocating");
    return block;
}

void *build_list(size_t total, size_t least, size_t most) {
    static _Thread_local uint64_t state = 7;
    void *oldest = NULL, **end = &oldest;
    for (size_t done = 0; done < total;) {
        size_t size = least + draw(&state, most - least + 1);
        end = *end = filled(size);
        done += size;
    }
    *end = NULL;
    return oldest;
}

void free_list(void *list, size_t kept_every) {
    for (size_t place = 1; list; place++) {
        void *block = list;
        list = *(void **)block;
        if (!kept_every || place % kept_every) free(block);
    }
}

double in_child(double (*work)(const size_t *), const size_t *arguments) {
    double *figure = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (figure == MAP_FAILED) fail("mmap");
    pid_t child = fork();
    if (child == 0) {
        *figure = work(arguments);
        _exit(0);
    }
    reap(child);
    return *figure;
}

void refuse_huge_pages(void) {
    if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)) fail("prctl");
}

double faults_so_far(void) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage)) fail("getrusage");
    return (double)usage.ru_minflt;
}

double peak_mib(void) {
    return status_mib("VmHWM:");
}

double huge_pages_mib(void) {
    return field_mib("/proc/self/smaps_rollup", "AnonHugePages:");
}

static int run(const struct pattern *pattern, int count, char **texts) {
    size_t arguments[8];
    int wanted = 1;
    for (const char *at = pattern->parameters; *at; at++) wanted += *at == ' ';
    if (count != wanted) refuse("usage: patterns %s %s", pattern->name, pattern->parameters);
    for (int i = 0; i < count; i++)
        arguments[i] = (size_t)number_argument("an argument", texts[i], 0, 1e15);
    /* Some patterns leave no memory for a buffer. */
    setvbuf(stdout, NULL, _IONBF, 0);
    printf("%.3f\n", pattern->run(arguments));
    return 0;
}

int main(int argc, char **argv) {
    const struct pattern *lists[] = {lean_patterns,   huge_patterns,  array_patterns,
                                     limit_patterns,  reuse_patterns, release_patterns,
                                     steady_patterns, bug_patterns,   NULL};
    for (size_t i = 0; lists[i]; i++) {
        for (const struct pattern *pattern = lists[i]; pattern->name; pattern++) {
            if (argc < 2)
                printf("%-24s %s\n", pattern->name, pattern->parameters);
            else if (strcmp(argv[1], pattern->name) == 0)
                return run(pattern, argc - 2, argv + 2);
        }
    }
    if (argc > 1) refuse("no pattern named %s; run it with no argument for a list", argv[1]);
    return 0;
}
