// The search and its confirming race, on simulated programs whose truth is known.
#include "../stats/noise.h"
#include "simulation.h"

enum { TRIALS = 100, BUDGET = 120 };

static void test_it_seldom_recommends_what_cannot_help(void **state) {
    (void)state;
    struct random random = {1};
    struct program program = indifferent_program(0.3);
    int recommended = 0;
    for (int trial = 0; trial < TRIALS; trial++)
        recommended += simulate(&program, &noisy_host, BUDGET, &random).recommended;
    assert_in_range(recommended, 0, TRIALS / 20);
}

static void test_it_finds_a_planted_setting_within_the_budget(void **state) {
    (void)state;
    struct random random = {2};
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct program program = planted_program(0.3, &random);
        struct simulated tuned = simulate(&program, &noisy_host, BUDGET, &random);
        found += tuned.recommended && tuned.truth.time < 0.82;
        assert_true(tuned.seconds < BUDGET + 1);
    }
    assert_in_range(found, TRIALS * 19 / 20, TRIALS);
}

static int count_of(const struct program *program, size_t settings, double time, uint64_t seed) {
    struct random random = {seed};
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct simulated tuned = simulate(program, &calm_host, BUDGET, &random);
        count +=
            tuned.recommended && tuned.settings == settings && fabs(tuned.truth.time - time) < 1e-9;
    }
    return count;
}

static void test_it_adds_no_setting_that_does_nothing(void **state) {
    (void)state;
    struct program program = indifferent_program(0.3);
    program.allocators[2].time = 0.8;
    assert_in_range(count_of(&program, 0, 0.8, 3), 95, TRIALS);
}

static void test_it_combines_settings_that_help(void **state) {
    (void)state;
    struct program program = indifferent_program(0.3);
    program.settings[1].time = 0.8;
    program.settings[3].time = program.settings[4].time = 0.9;
    assert_in_range(count_of(&program, 3, 0.8 * 0.9 * 0.9, 4), 90, TRIALS);
}

static void test_it_keeps_the_bound_and_pays_for_speed_with_another_setting(void **state) {
    (void)state;
    struct program program = indifferent_program(0.3);
    program.settings[0].time = 0.9;
    program.settings[SETTINGS_EACH] = (struct effect){0.5, 1.3};
    assert_in_range(count_of(&program, 1, 0.9, 5), 95, TRIALS);
    program.settings[SETTINGS_EACH + 1] = (struct effect){1.1, 0.8};
    assert_in_range(count_of(&program, 2, 0.55, 6), 95, TRIALS);
}

static void test_poor_candidates_are_dropped_early(void **state) {
    (void)state;
    struct random random = {7};
    struct program program = indifferent_program(0.3);
    program.settings[7].time = 0.5;
    size_t contenders = COUNT_OF(program.allocators) + COUNT_OF(program.settings);
    assert_in_range(simulate(&program, &calm_host, 1e6, &random).runs, contenders, 2 * contenders);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_it_seldom_recommends_what_cannot_help),
        cmocka_unit_test(test_it_finds_a_planted_setting_within_the_budget),
        cmocka_unit_test(test_it_adds_no_setting_that_does_nothing),
        cmocka_unit_test(test_it_combines_settings_that_help),
        cmocka_unit_test(test_it_keeps_the_bound_and_pays_for_speed_with_another_setting),
        cmocka_unit_test(test_poor_candidates_are_dropped_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
