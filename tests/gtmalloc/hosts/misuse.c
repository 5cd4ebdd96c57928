/* Commits one error against whichever malloc it runs on, and then carries on using the heap.
 *
 *   misuse ERROR SIZE    ERROR is a row of the table in docs/dependability.md
 */
#include "check.h"

// NOLINTBEGIN(clang-analyzer-unix.Malloc): the errors are the subject

static size_t size;
/* Volatile, so that the compiler sees no error to warn of or to exploit. */
static char *volatile block, *volatile neighbour, *volatile stray;

static void free_twice(void) {
    free(block);
    free(block);
}

static void free_twice_with_a_free_between(void) {
    free(block);
    free(neighbour);
    free(block);
}

static void realloc_after_free(void) {
    free(block);
    block = realloc(block, size);
}

static void free_the_inside(void) {
    stray = block + 16;
    free(stray);
}

static void free_a_misaligned_pointer(void) {
    stray = block + 1;
    free(stray);
}

static void free_a_global(void) {
    static _Alignas(16) char global[64];
    stray = global + 32;
    free(stray);
}

static void write_after_free(void) {
    free(block);
    memset(block, 'x', 16);
}

static void write_before_the_start(void) {
    memset(neighbour - 16, 'x', 16);
    free(neighbour);
}

static void do_nothing_wrong(void) {
    free(block);
}

static const struct {
    const char *name;
    void (*commit)(void);
} errors[] = {
    {"Nothing", do_nothing_wrong},
    {"Free twice in a row", free_twice},
    {"Free twice, with another free between", free_twice_with_a_free_between},
    {"`realloc` of a freed block", realloc_after_free},
    {"Free a pointer 16 bytes into a block", free_the_inside},
    {"Free a pointer 1 byte into a block", free_a_misaligned_pointer},
    {"Free a global variable", free_a_global},
    {"Write to the start of a freed block", write_after_free},
    {"Write just before a block, then free it", write_before_the_start},
};

int main(int argc, char **argv) {
    CHECK(argc == 3);
    size = strtoul(argv[2], NULL, 10);
    /* Live blocks on both sides, as in a real heap. */
    stray = calloc(1, size);
    block = calloc(1, size);
    neighbour = calloc(1, size);
    stray = calloc(1, size);
    size_t i = 0;
    while (strcmp(errors[i].name, argv[1]) != 0) CHECK(++i < sizeof errors / sizeof *errors);
    errors[i].commit();
    for (int more = 0; more < 3; more++) stray = malloc(size);
    return 0;
}

// NOLINTEND(clang-analyzer-unix.Malloc)
