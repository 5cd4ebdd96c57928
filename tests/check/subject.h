/* A subject is a program of named cases: its first argument picks one, and `--list` lists them.
 * The tests find a line that a report should name by the comment at its end. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CASE static __attribute__((noinline)) void

/* Not assert, which a release build leaves out. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

/* The same pointer, with nothing left that a compiler could warn about or optimise away. */
static inline __attribute__((always_inline)) char *hide(void *pointer) {
    __asm__ volatile("" : "+r"(pointer) : : "memory");
    return (char *)pointer;
}

/* Keeps a write, or a read, that nothing else depends on. */
#define AT(pointer, offset) (((volatile char *)hide(pointer))[offset])

struct subject_case {
    const char *name;
    void (*run)(void);
};

#define ENTRY(name)                                                                                \
    { #name, name }

static char **arguments;

static inline size_t number_argument(int position) {
    return strtoul(arguments[position], NULL, 10);
}

#define RUN_CASES(...)                                                                             \
    int main(int argc, char **argv) {                                                              \
        static const struct subject_case cases[] = {__VA_ARGS__};                                  \
        arguments = argv + 1;                                                                      \
        for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {                    \
            if (strcmp(argv[1], "--list") == 0) puts(cases[i].name);                               \
            if (strcmp(argv[1], cases[i].name) != 0) continue;                                     \
            cases[i].run();                                                                        \
            return 0;                                                                              \
        }                                                                                          \
        return argc > 1 && strcmp(argv[1], "--list") == 0 ? 0 : 2;                                 \
    }
