// The known answers are SciPy's: brunnermunzel, t.isf, ttest_rel and ttest_ind.
#include "noise.h"
#include "stats/mean.h"
#include "stats/overlap.h"
#include "stats/shift.h"
#include "stats/student.h"

static void student_known_answers(void **state) {
    (void)state;
    static const struct {
        double alpha, freedom, critical;
    } known[] = {{0.05, 1, 12.7062047},
                 {0.05, 3.7, 2.86752071},
                 {1e-6, 9, 11.636782},
                 {0.01, 1e6, 2.57583422},
                 {1e-9, 2, 31622.7766}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        assert_near(student_critical(known[i].alpha, known[i].freedom) / known[i].critical, 1,
                    1e-6);
        assert_near(student_p(known[i].critical, known[i].freedom) / known[i].alpha, 1, 1e-5);
    }
    assert_near(student_p(0, 5), 1, 1e-12);
}

static double brunner_munzel_p(double *x, size_t x_count, double *y, size_t y_count) {
    struct shift shift = shift_unpaired(x, x_count, y, y_count);
    return overlap_p(overlap_at(&shift.sums, 0));
}

static void brunner_munzel_known_answers(void **state) {
    (void)state;
    double tied_x[] = {1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 2, 4, 1, 1};
    double tied_y[] = {3, 3, 4, 3, 1, 2, 3, 1, 1, 5, 4};
    assert_near(brunner_munzel_p(tied_x, 14, tied_y, 11), 0.005786208666151538, 1e-12);
    double few_x[] = {1, 3, 5, 7}, few_y[] = {2, 4, 6, 9.5};
    assert_near(brunner_munzel_p(few_x, 4, few_y, 4), 0.6036450565101363, 1e-12);
}

// The rank-sum test alone gives 0.142.
static void unequal_spread_raises_p(void **state) {
    (void)state;
    double steady[] = {9.8, 9.9, 9.95, 10, 10.02, 10.1, 10.15, 10.2, 10.3, 10.35, 10.4, 10.5};
    double noisy[] = {7, 9, 10.6, 12, 13, 15, 18};
    assert_near(shift_unpaired(steady, 12, noisy, 7).p, 0.28940322484679015, 1e-12);
}

static void sides_that_do_not_overlap_get_the_exact_test(void **state) {
    (void)state;
    double low[] = {1, 2, 3, 4}, high[] = {5, 6, 7, 80};
    assert_near(shift_unpaired(low, 4, high, 4).p, 2.0 / 70, 1e-12);
}

static void mean_known_answers(void **state) {
    (void)state;
    double x[] = {1.0, 1.2, 0.9, 1.1, 1.05}, y[] = {1.5, 1.1, 1.9, 1.3, 1.6};
    struct costs costs = {x, y, 5, 5, .paired = true};
    struct mean_shift paired = mean_shift(&costs, 0.05, false);
    assert_near(paired.low, -0.0811977578, 1e-6);
    assert_near(paired.high, 0.9411977578, 1e-6);
    // At the level of Welch's p-value, the interval just touches zero.
    costs.paired = false;
    assert_near(mean_shift(&costs, 0.03049294160319369, false).low, 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_known_answers),
        cmocka_unit_test(brunner_munzel_known_answers),
        cmocka_unit_test(unequal_spread_raises_p),
        cmocka_unit_test(sides_that_do_not_overlap_get_the_exact_test),
        cmocka_unit_test(mean_known_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
