#include "judge/curve.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void add(struct result *result, const char *benchmark, const char *variant, double value,
                enum direction better) {
    series_add(result_series(result, benchmark, variant, "wall", "s", better), value, 0);
}

static void the_smallest_limit_is_where_the_curve_first_leaves_the_tolerance(void **state) {
    (void)state;
    static const char *const benchmarks[] = {"p@8M", "p", "p@1G", "p@16M", "p@100", "q@8M"};
    static const struct {
        const char *name;
        double times[COUNT_OF(benchmarks)];
    } variants[] = {{"steady", {2.19, 2, 2, 2, 9, 9}},
                    {"dips", {2, 2, 2, 2.21, 9, 9}},
                    {"never", {9, 2, 3, 9, 9, 9}},
                    {"dies", {2, 2, 2, 2, 9, 9}}};
    struct result *result = result_new();
    for (size_t v = 0; v < COUNT_OF(variants); v++)
        for (size_t b = 0; b < COUNT_OF(benchmarks); b++)
            add(result, benchmarks[b], variants[v].name, variants[v].times[b], LOWER_IS_BETTER);
    result_limit(result, "p", "8M", 8 << 20);
    result_limit(result, "p", "1G", 1 << 30);
    result_limit(result, "p", "16M", 16 << 20);
    result_limit(result, "p", "16M", 16 << 20);
    result_limit(result, "q", "8M", 8 << 20);
    result_fail(result, "p@8M", "dies", 1, FAILURE_OOM, NULL, NULL);

    struct judgement *judgement = judge(result);
    curve_list curves = curves_of(judgement);
    assert_int_equal(curves.count, 4);
    assert_int_equal(curves.items[0].points.count, 3);
    assert_string_equal(curves.items[0].smallest->label, "8M");
    assert_string_equal(curves.items[1].smallest->label, "1G");
    assert_null(curves.items[2].smallest);
    assert_string_equal(curves.items[3].smallest->label, "16M");
    assert_true(vector_last(&curves.items[3].points)->out_of_memory);
    assert_true(isnan(vector_last(&curves.items[3].points)->slowdown));
    curve_list_free(&curves);
    judgement_free(judgement);
    result_free(result);
}

static void a_rate_slows_by_falling(void **state) {
    (void)state;
    struct result *result = result_new();
    add(result, "p", "v", 100, HIGHER_IS_BETTER);
    result_limit(result, "p", "8M", 8 << 20);
    add(result, "p@8M", "v", 25, HIGHER_IS_BETTER);
    struct judgement *judgement = judge(result);
    curve_list curves = curves_of(judgement);
    assert_true(curves.items->points.items->slowdown == 4);
    curve_list_free(&curves);
    judgement_free(judgement);
    result_free(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_smallest_limit_is_where_the_curve_first_leaves_the_tolerance),
        cmocka_unit_test(a_rate_slows_by_falling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
