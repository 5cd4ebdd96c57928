// The diagnosis on made-up histories, whose shapes and noise a real service would take hours over.
#include "base/alloc.h"
#include "base/random.h"
#include "growth/diagnosis.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define MIB 0x1p20

// Each gives MiB at a share of the run. The program is busy throughout, unless a shape says not.
typedef void shape(double at, double noise, struct look *look);

static void set(struct look *look, double live, double fragmentation, double retained) {
    look->parts[MEMORY_LIVE] = live * MIB;
    look->parts[MEMORY_FRAGMENTATION] = fragmentation * MIB;
    look->parts[MEMORY_RETAINED] = retained * MIB;
}

static double sawtooth(double at, double teeth) {
    return fmod(at * teeth, 1);
}

#define SHAPE(name, ...)                                                                           \
    static void name(double at, double noise, struct look *look) {                                 \
        (void)at, (void)noise;                                                                     \
        set(look, __VA_ARGS__);                                                                    \
    }

SHAPE(leak, 50 * at, 1, 0)
SHAPE(slow_leak_after_start_up, 300 * fmin(at / 0.3, 1) + 15 * at, 5, 0)
SHAPE(late_leak, 20 + 100 * fmax(at - 0.7, 0), 1, 0)
SHAPE(leak_in_steps, 10 * floor(at * 4.3 + 0.65), 1, 0)
SHAPE(leak_under_noise, 100 + 40 * at + 30 * noise, 5, 0)
SHAPE(leak_under_teeth, 30 * at + 40 * sawtooth(at, 11.5), 1, 0)
SHAPE(leak_into_retained, 10 + 60 * at, 1, 65 - 60 * at)
SHAPE(growing_gaps, 2 + 3 * at, 90 * at, 1)
SHAPE(old_gaps, at < 0.2 ? 400 * at : 3 + at, at < 0.2 ? 0 : 77, 0)
SHAPE(burst, at < 0.8 ? 100 * at : 1, 0, at < 0.8 ? 0 : 79)
SHAPE(cache, 100 * fmin(at / 0.75, 1) + noise, 10 * at, 1)
SHAPE(random_cache, 100 * (1 - exp(-5 * at)), 2, 1)
SHAPE(noise_alone, 100 + 40 * noise, 5, 0)
SHAPE(teeth, 60 * sawtooth(at, 7.1), 0, at < 0.14 ? 0 : 60 - 60 * sawtooth(at, 7.1))
SHAPE(rare_bursts, sawtooth(at, 4.9) < 0.1 ? 60 : 1, 0, sawtooth(at, 4.9) < 0.1 ? 0 : 59)
SHAPE(returned_burst, at < 0.8 ? 100 * at : 1, 0, 1)

static void mappings(double at, double noise, struct look *look) {
    set(look, 100 + noise, 5, 1);
    look_add_outside(look, OUTSIDE_STACKS, 40 * at * MIB);
}

static void leak_then_pause(double at, double noise, struct look *look) {
    leak(fmin(at, 0.8), noise, look);
    look->cpu = look->allocations = fmin(at, 0.8);
}

static void fill_then_rest(double at, double noise, struct look *look) {
    leak(fmin(at, 0.5), noise, look);
    look->cpu = look->allocations = fmin(at, 0.5);
}

static history history_of(shape *form, double seconds, int count, uint64_t seed) {
    struct random random = {seed};
    history looks = {0};
    for (int i = 1; i <= count; i++) {
        double at = (double)i / count;
        struct look look = {.time = at * seconds, .cpu = at, .allocations = at, .processes = 1};
        look_add_outside(&look, OUTSIDE_FILES, 3 * MIB);
        form(at, random_unit(&random), &look);
        history_add(&looks, look);
    }
    return looks;
}

static const char *cause_of(const history *looks) {
    struct diagnosis diagnosis = diagnose(looks, (struct period){0, INFINITY});
    return diagnosis.is_steady ? "steady" : memory_part_name(diagnosis.cause);
}

static void each_shape_gets_its_cause(void **state) {
    (void)state;
#define CASE(form, cause)                                                                          \
    { #form, form, cause }
    static const struct {
        const char *name;
        shape *form;
        const char *cause;
    } cases[] = {CASE(leak, "live"),
                 CASE(slow_leak_after_start_up, "live"),
                 CASE(late_leak, "live"),
                 CASE(leak_in_steps, "live"),
                 CASE(leak_under_noise, "live"),
                 CASE(leak_under_teeth, "live"),
                 CASE(leak_into_retained, "live"),
                 CASE(leak_then_pause, "live"),
                 CASE(growing_gaps, "fragmentation"),
                 CASE(old_gaps, "fragmentation"),
                 CASE(burst, "retained"),
                 CASE(rare_bursts, "retained"),
                 CASE(mappings, "outside"),
                 CASE(cache, "steady"),
                 CASE(random_cache, "steady"),
                 CASE(noise_alone, "steady"),
                 CASE(teeth, "steady"),
                 CASE(returned_burst, "steady"),
                 CASE(fill_then_rest, "steady")};
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int wrong = 0;
        for (int seed = 0; seed < 40; seed++) {
            history looks = history_of(cases[i].form, 10, 60 + 9 * seed, (uint64_t)seed);
            wrong += strcmp(cause_of(&looks), cases[i].cause) != 0;
            history_free(&looks);
        }
        if (wrong > 2) print_error("%s: wrong in %d of 40\n", cases[i].name, wrong);
        failed += wrong > 2;
    }
    assert_int_equal(failed, 0);
}

static void a_day_of_looks_stays_bounded_and_even(void **state) {
    (void)state;
    history looks = history_of(burst, 86400, 86400 / 5, 1);
    assert_int_equal(looks.count, MOST_LOOKS);
    assert_float_equal(vector_last(&looks)->time, 86400, 0.01);
    assert_true(look_resident(history_peak(&looks)) > 82.99 * MIB);
    for (size_t i = 1; i < looks.count; i++)
        assert_true(looks.items[i].time - looks.items[i - 1].time < 86400 / 100.0);
    assert_string_equal(cause_of(&looks), "retained");
    history_free(&looks);
}

SHAPE(tidy_leak, at < 0.9 ? 50 * at : 450 * (1 - at), 0, at < 0.9 ? 0 : 45 - 450 * (1 - at))
SHAPE(rounds, 10 * at + (sawtooth(at, 10) < 0.9 && at < 1 ? 20 * sawtooth(at, 10) : 0), 0, 0)

// Only the upper half of each earlier round is seen.
SHAPE(brief_troughs, 40 * at + (at < 1 ? 10 + 10 * sawtooth(at, 10) : 0), 0, 0)

// Frees the looks.
static double end_without_ending(history looks) {
    history_drop_ending(&looks);
    double end = vector_last(&looks)->time;
    history_free(&looks);
    return end;
}

static double end_of(shape *form) {
    return end_without_ending(history_of(form, 10, 200, 1));
}

static void only_a_teardown_is_dropped(void **state) {
    (void)state;
    assert_float_equal(end_of(tidy_leak), 9, 0.11);
    assert_float_equal(end_of(burst), 10, 0.01);
    assert_float_equal(end_of(rounds), 10, 0.01);
    assert_float_equal(end_of(brief_troughs), 10, 0.01);
}

// Looks at a large heap are so far apart that a fall and a rest can both lie between two of them.
static double end_after_gap(double rested, double unmapped) {
    history looks = history_of(leak, 10, 20, 1);
    look_add_outside(vector_last(&looks), OUTSIDE_MAPPINGS, unmapped);
    struct look last = {.time = 12, .rested = rested, .processes = 1};
    look_add_outside(&last, OUTSIDE_FILES, 3 * MIB);
    set(&last, 5, 0, 45);
    history_add(&looks, last);
    return end_without_ending(looks);
}

static void a_rest_between_two_looks_counts(void **state) {
    (void)state;
    assert_float_equal(end_after_gap(1.5, 0), 12, 0.01);
    assert_float_equal(end_after_gap(0.1, 0), 10, 0.01);
    assert_float_equal(end_after_gap(1.5, 30 * MIB), 10, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_shape_gets_its_cause),
                                       cmocka_unit_test(a_day_of_looks_stays_bounded_and_even),
                                       cmocka_unit_test(only_a_teardown_is_dropped),
                                       cmocka_unit_test(a_rest_between_two_looks_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
