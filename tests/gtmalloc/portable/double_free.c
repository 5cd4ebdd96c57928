/* A block that one thread frees twice, with no call between, stops the program with one line:
 * whatever its size, however it was made, and whatever state the thread's cache is in. */
#include "cases.h"

#include <signal.h>
#include <sys/wait.h>

static size_t size, other_frees;
static void *(*make)(void);

static void *plain(void) {
    return malloc(size);
}

static void *aligned(void) {
    return aligned_alloc(4 * MIB, size);
}

static void *grown(void) {
    return realloc(malloc(size / 2), size);
}

static void *shrunk(void) {
    return realloc(malloc(40 * MIB), size);
}

static void *in_heap(void) {
    return gt_heap_alloc(gt_heap_new(), size);
}

static void *free_twice(void *chain) {
    void *volatile block = chain;
    free_chain(*(void **)block);
    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc): the subject
    return NULL;
}

static void *make_chain(void) {
    void **block = make();
    *block = allocate_chain(other_frees, size);
    return block;
}

static void in_this_thread(void) {
    free_twice(make_chain());
}

static void in_a_new_thread(void) {
    join_thread(start_thread(free_twice, make_chain()));
}

static void check_stops(void (*misuse)(void)) {
    char text[500];
    int status = run_in_child(misuse, text, sizeof text);
    /* An emulator adds a line of its own. */
    char *extra = strstr(text, "qemu: ");
    if (extra) *extra = '\0';
    bool stopped = WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT &&
                   strstr(text, "gtmalloc: double free ") == text &&
                   strchr(text, '\n') == text + strlen(text) - 1;
    if (!stopped)
        fprintf(stderr, "size %zu, after %zu frees: status %d, %s\n", size, other_frees, status,
                text);
    CHECK(stopped);
}

CASE(a_double_free_stops_at_any_size, ANYWHERE) {
    static void *(*const makers[])(void) = {plain, aligned, grown, shrunk, in_heap};
    for (size_t i = 0; i < sizeof makers / sizeof *makers; i++) {
        make = makers[i];
        for (size_t j = 0; j < TELLING_SIZES; j++) {
            size = telling_sizes[j];
            check_stops(in_this_thread);
        }
    }
}

CASE(a_double_free_stops_in_any_state_of_the_cache, NATIVE) {
    static const size_t sizes[] = {16, KIB, 5000};
    make = plain;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size = sizes[i];
        for (other_frees = 0; other_frees < 70; other_frees++) {
            check_stops(in_this_thread);
            check_stops(in_a_new_thread);
        }
    }
}
