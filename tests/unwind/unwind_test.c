/* The cached unwinder must see what libc's backtrace() sees. */
#include "unwind/unwind.h"

#include <setjmp.h>
#include <stdarg.h>

#include <alloca.h>
#include <cmocka.h>
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

enum { DEPTH = 64 };

static void *volatile sink;

static NOINLINE void compare(void) {
    void *expected[DEPTH + 1];
    uintptr_t frames[DEPTH];
    size_t count = (size_t)backtrace(expected, DEPTH + 1) - 1;
    for (int pass = 0; pass < 2; pass++) { /* The second finds its rules in the cache. */
        assert_int_equal(unwind_stack(&UNWIND_CALLER, frames, DEPTH), count);
        /* The instruction that a signal interrupted is given as one more. */
        for (size_t i = 0; i < count; i++)
            assert_in_range(frames[i] - (uintptr_t)expected[i + 1], 0, 1);
    }
    assert_int_equal(unwind_stack(&UNWIND_CALLER, frames, 2), 2);
}

static NOINLINE void descend(size_t levels) {
    sink = alloca(levels * 40 + 1);
    if (levels)
        descend(levels - 1);
    else
        compare();
    sink = NULL;
}

static void frames_of_varying_size(void **state) {
    (void)state;
    descend(5);
    descend(2 * DEPTH);
}

static void a_frame_too_large_for_a_rule(void **state) {
    (void)state;
    char large[1 << 20];
    sink = large;
    descend(1);
    sink = NULL;
}

static int comparing_order(const void *a, const void *b) {
    compare();
    return *(const char *)a - *(const char *)b;
}

static void through_libc(void **state) {
    (void)state;
    char letters[] = "the quick brown fox";
    qsort(letters, sizeof letters, 1, comparing_order);
}

static void on_signal(int number) {
    descend((size_t)number);
}

static void through_a_signal(void **state) {
    (void)state;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_of_varying_size), cmocka_unit_test(a_frame_too_large_for_a_rule),
        cmocka_unit_test(through_libc), cmocka_unit_test(through_a_signal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
