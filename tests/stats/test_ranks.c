#include "base/sort.h"
#include "noise.h"
#include "stats/holm.h"
#include "stats/looks.h"
#include "stats/ranks.h"
#include "stats/shift.h"

#include <stdlib.h>

// Hollander and Wolfe's depression scores, first visit less second. The p-value is SciPy's.
static void paired_known_answer(void **state) {
    (void)state;
    double differences[] = {0.952, -0.147, 1.022, 0.430, 0.620, 0.590, 0.490, -0.080, 0.010};
    struct shift shift = shift_paired(differences, COUNT_OF(differences));
    double low = 0, high = 0;
    assert_true(shift_interval(&shift, 0.05, &low, &high));
    assert_near(shift.p, 0.0390625, 1e-12);
    assert_near(shift_estimate(&shift), 0.46, 1e-12);
    assert_near(low, 0.01, 1e-12);
    assert_near(high, 0.786, 1e-12);
}

// Their permeability constants.
static void unpaired_known_answer(void **state) {
    (void)state;
    double variant[] = {0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46};
    double baseline[] = {1.15, 0.88, 0.90, 0.74, 1.21};
    struct shift shift = shift_unpaired(baseline, 5, variant, 10);
    double low = 0, high = 0;
    assert_true(shift_interval(&shift, 0.05, &low, &high));
    assert_near(shift.p, 0.2544122544, 1e-9);
    assert_near(shift_estimate(&shift), 0.305, 1e-12);
    assert_near(low, -0.15, 1e-12);
    assert_near(high, 0.76, 1e-12);
}

// One more than the critical values in printed tables, at 5% on two sides.
static void depths_match_the_tables(void **state) {
    (void)state;
    assert_int_equal(signed_rank_depth(5, 0.05), 0);
    assert_int_equal(signed_rank_depth(6, 0.05), 1);
    assert_int_equal(signed_rank_depth(20, 0.05), 53);
    assert_int_equal(signed_rank_depth(50, 0.05), 435);
    assert_int_equal(signed_rank_depth(100, 0.05), 1955);
    assert_int_equal(rank_sum_depth(3, 3, 0.05), 0);
    assert_int_equal(rank_sum_depth(4, 4, 0.05), 1);
    assert_int_equal(rank_sum_depth(10, 10, 0.05), 24);
    assert_int_equal(rank_sum_depth(20, 8, 0.05), 42);
}

static double doubled_rank(const double *values, size_t count, double value) {
    double rank = 1;
    for (size_t i = 0; i < count; i++) rank += (values[i] < value) + (values[i] <= value);
    return rank;
}

// Tries every subset of the ranks, or every one of `size` members.
static double enumerated_p(const double *ranks, size_t count, int size, double observed) {
    double below = 0, above = 0, all = 0;
    for (unsigned subset = 0; subset < 1U << count; subset++) {
        if (size && __builtin_popcount(subset) != size) continue;
        double sum = 0;
        for (size_t i = 0; i < count; i++) sum += subset >> i & 1 ? ranks[i] : 0;
        below += sum <= observed;
        above += sum >= observed;
        all++;
    }
    return fmin(2 * fmin(below, above) / all, 1);
}

static void tied_tests_agree_with_enumeration(void **state) {
    (void)state;
    struct random random = {1};
    for (int trial = 0; trial < 400; trial++) {
        size_t count = 2 + random_below(&random, 10), first = 1 + random_below(&random, count - 1);
        uint64_t levels = 1 + random_below(&random, 12);
        double values[12] = {0}, sizes[12] = {0}, ranks[12] = {0}, observed = 0;
        for (size_t i = 0; i < count; i++) values[i] = (double)random_below(&random, levels) - 2;

        for (size_t i = 0; i < count; i++) ranks[i] = doubled_rank(values, count, values[i]);
        for (size_t i = 0; i < first; i++) observed += ranks[i];
        sort_doubles(values, first);
        sort_doubles(values + first, count - first);
        assert_near(rank_sum_p(values, first, values + first, count - first),
                    enumerated_p(ranks, count, (int)first, observed), 1e-12);

        sort_doubles(values, count);
        observed = 0;
        for (size_t i = 0; i < count; i++) sizes[i] = fabs(values[i]);
        for (size_t i = 0; i < count; i++) {
            ranks[i] = values[i] == 0 ? 0 : doubled_rank(sizes, count, sizes[i]);
            observed += values[i] > 0 ? ranks[i] : 0;
        }
        assert_near(signed_rank_p(values, count), enumerated_p(ranks, count, 0, observed), 1e-12);
    }
}

static void selection_agrees_with_sorting(void **state) {
    (void)state;
    enum { MOST = 150 };
    static double rows[MOST], columns[MOST], all[MOST * MOST];
    struct random random = {2};
    for (int trial = 0; trial < 120; trial++) {
        bool triangular = trial % 2;
        size_t m = 1 + random_below(&random, MOST), count = 0;
        size_t n = triangular ? m : 1 + random_below(&random, MOST);
        uint64_t levels = trial % 3 ? 1 + random_below(&random, 9) : 1000000;
        for (size_t i = 0; i < MOST; i++) {
            rows[i] = (double)random_below(&random, levels) / 7;
            columns[i] = -(double)random_below(&random, levels) / 7;
        }
        sort_doubles(rows, m);
        sort_doubles(columns, n);
        struct sums sums = {rows, triangular ? rows : columns, m, n, triangular};
        for (size_t i = 0; i < m; i++)
            for (size_t j = triangular ? i : 0; j < n; j++)
                all[count++] = rows[i] + sums.columns[j];
        sort_doubles(all, count);
        for (size_t i = 1; i < count; i++) assert_true(all[i - 1] <= all[i]);
        assert_int_equal(sums_count(&sums), count);
        size_t ranks[] = {0, count / 40, count / 2, random_below(&random, count), count - 1};
        for (size_t i = 0; i < COUNT_OF(ranks); i++)
            assert_near(sums_select(&sums, ranks[i]), all[ranks[i]], 0);
    }
}

static void holm_steps_down(void **state) {
    (void)state;
    double p[] = {0.04, 0.01, 0.03, 0.005}, expected[] = {0.06, 0.03, 0.06, 0.02},
           padded[] = {0.01};
    holm_adjust(p, 4, 4);
    for (size_t i = 0; i < 4; i++) assert_near(p[i], expected[i], 1e-12);
    holm_adjust(padded, 1, 6);
    assert_near(padded[0], 0.06, 1e-12);
}

static void looks_double_and_spend_half(void **state) {
    (void)state;
    for (size_t m = 1; m < 300; m++)
        assert_int_equal(look_after(m, 0), (size_t)ceil(log2(80 * (double)m)));
    assert_int_equal(look_after(4, 9), 18);
    assert_near(look_alpha(4, 8), 0.05, 0);
    assert_near(look_alpha(4, 9), 0.025, 0);
    assert_near(look_alpha(4, 10), 0.0125, 0);
    assert_near(look_alpha(4, 18), 0.0125, 0);
    assert_int_equal(least_per_side(0.05 / 222), 8);
    assert_int_equal(least_per_side(0.05 / 10), 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paired_known_answer),
        cmocka_unit_test(unpaired_known_answer),
        cmocka_unit_test(depths_match_the_tables),
        cmocka_unit_test(tied_tests_agree_with_enumeration),
        cmocka_unit_test(selection_agrees_with_sorting),
        cmocka_unit_test(holm_steps_down),
        cmocka_unit_test(looks_double_and_spend_half),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
