#include "noise.h"
#include "stats/shape.h"

enum { TRIALS = 1000, MOST_RUNS = 72 };

static void one_mode_seldom_warns(void **state) {
    (void)state;
    struct random random = {1};
    for (enum noise kind = 0; kind < NOISE_KINDS; kind++) {
        for (size_t count = 9; count <= MOST_RUNS; count *= 2) {
            int slow = 0, split = 0;
            for (int trial = 0; trial < TRIALS; trial++) {
                double values[MOST_RUNS], factor;
                struct modes modes;
                for (size_t i = 0; i < count; i++) values[i] = 1 + 0.05 * noise(&random, kind);
                slow += shape_slow_start(values, count, &factor);
                split += shape_two_modes(values, count, &modes);
            }
            assert_in_range(slow, 0, TRIALS / 100);
            assert_in_range(split, 0, TRIALS / 100);
        }
    }
}

static void finds_two_modes(void **state) {
    (void)state;
    struct random random = {2};
    double values[30];
    for (size_t i = 0; i < 30; i++)
        values[i] = (i % 3 ? 1 : 1.3) + 0.02 * noise(&random, NOISE_NORMAL);
    values[7] = 5;
    struct modes modes;
    assert_true(shape_two_modes(values, 30, &modes));
    assert_near(modes.low, 1, 0.03);
    assert_near(modes.high, 1.3, 0.03);
}

static void only_the_first_run_is_a_slow_start(void **state) {
    (void)state;
    double cold[] = {2, 1, 1.02, 0.99, 1, 1.01}, stalled[] = {1, 1.02, 2, 0.99, 1, 1.01}, factor;
    assert_false(shape_slow_start(stalled, 6, &factor));
    assert_true(shape_slow_start(cold, 6, &factor));
    assert_near(factor, 2, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_mode_seldom_warns),
        cmocka_unit_test(finds_two_modes),
        cmocka_unit_test(only_the_first_run_is_a_slow_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
