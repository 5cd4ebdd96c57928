/* Assertions for the allocator's tests, which also run where there is no cmocka: on musl, on
 * aarch64 and in the guest. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition);                \
            _Exit(1);                                                                              \
        }                                                                                          \
    } while (0)

#define CHECK_HEAP()                                                                               \
    do {                                                                                           \
        const char *fault = gt_verify();                                                           \
        if (fault) fprintf(stderr, "the heap walker says: %s\n", fault);                           \
        CHECK(!fault);                                                                             \
    } while (0)

struct named_case {
    const char *name;
    void (*run)(void);
};

/* The list ends with a case that has no name. */
static inline void run_named_case(const struct named_case *cases, const char *name) {
    while (cases->name && strcmp(cases->name, name) != 0) cases++;
    CHECK(cases->name);
    cases->run();
}

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* A seeded number below `bound`, which is at most 2^32. */
static inline size_t draw(uint64_t *state, size_t bound) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (size_t)((*state >> 32) * bound >> 32);
}

static inline bool is_filled(const void *block, size_t size, uint8_t value) {
    const uint8_t *bytes = block;
    return !size || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}
