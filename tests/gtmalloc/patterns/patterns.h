/* Patterns that work with any malloc, so that a test can set gtmalloc's figure beside glibc's.
 * Each takes its sizes and counts from the command line, and returns one figure. */
#pragma once

#include "workload.h"

#include <stdbool.h>

enum { PAGE = 4 * KIB };

struct pattern {
    const char *name;
    const char *parameters; /* their names, with a space between */
    double (*run)(const size_t *arguments);
};

/* Each list ends with an entry that has no name. */
extern const struct pattern lean_patterns[], huge_patterns[], array_patterns[], limit_patterns[],
    reuse_patterns[], release_patterns[], steady_patterns[], bug_patterns[];

/* Stops the program if an allocation has failed. */
char *checked(void *block);

/* Filled blocks of `least` to `most` bytes, `total` in all, linked by their first words from the
 * oldest to the newest. */
void *build_list(size_t total, size_t least, size_t most);

/* Frees a list, but for one block in `kept_every`, if that is not 0. */
void free_list(void *list, size_t kept_every);

/* Runs `work` in a forked child, and returns its figure. */
double in_child(double (*work)(const size_t *), const size_t *arguments);

/* So that a fault is one small page, whatever the system's setting. */
void refuse_huge_pages(void);

double faults_so_far(void);
double peak_mib(void);
double huge_pages_mib(void);
