/* Test cases that run wherever the allocator does. Each gets a process of its own. */
#pragma once

#include "check.h"
#include "gtmalloc.h"

#include <pthread.h>
#include <stdbool.h>

/* NATIVE cases need what an emulator fakes or hides: limits, seccomp, or the resident size. */
enum needs { ANYWHERE, NATIVE };

void add_case(const char *name, void (*run)(void), enum needs needs);

#define CASE(name, needs)                                                                          \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) {                                    \
        add_case(#name, name, needs);                                                              \
    }                                                                                              \
    static void name(void)

/* A count of repeats, divided by the runner's --divide. */
size_t repeats(size_t full);

/* Ends a case that this machine does not permit, and says why. */
_Noreturn void skip(const char *reason);

/* A field of /proc/self/status. */
size_t status_number(const char *field);

static inline size_t status_bytes(const char *field) {
    return status_number(field) * KIB;
}

/* Runs `body` in a child, and returns its wait status. What it wrote to stderr goes to `text`. */
int run_in_child(void (*body)(void), char *text, size_t size);

pthread_t start_thread(void *(*body)(void *), void *argument);
void *join_thread(pthread_t thread);

/* `count` blocks of `size`, linked through their first word; fewer if memory runs out. */
void *allocate_chain(size_t count, size_t size);
/* Returns how many there were. */
size_t free_chain(void *chain);

/* Sizes on both sides of every boundary between kinds of block. */
enum { TELLING_SIZES = 18 };
extern const size_t telling_sizes[TELLING_SIZES];
