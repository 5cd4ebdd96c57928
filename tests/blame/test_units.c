#include "blame/cause.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define assert_near(value, expected) assert_float_equal(value, expected, 1e-4)

// Seconds in the allocator, the kernel and the program, each known to within 1% of their sum.
static struct contender spending(double allocator, double kernel, double program) {
    double cpu = allocator + kernel + program;
    return (struct contender){
        .shares = {{allocator / cpu, 0.01}, {kernel / cpu, 0.01}, {program / cpu, 0.01}},
        .allocations = 1e6};
}

static struct estimate about(double ratio) {
    return (struct estimate){ratio, ratio * 0.99, ratio * 1.01};
}

// Another allocator, against a baseline that spends 0.1, 0.1 and 0.8 s.
static struct case_file against(double allocator, double kernel, double program) {
    double cpu = allocator + kernel + program;
    return (struct case_file){.baseline = spending(0.1, 0.1, 0.8),
                              .variant = spending(allocator, kernel, program),
                              .baseline_cpu = 1,
                              .baseline_wall = 1,
                              .cpu_ratio = about(cpu),
                              .wall_ratio = about(cpu),
                              .verdict = cpu > 1 ? VERDICT_WORSE : VERDICT_BETTER,
                              .slowdown = cpu,
                              .margin = 0.02,
                              .same_program = true,
                              .allocator_differs = true};
}

static struct explanation expect(struct case_file file, enum cause cause, const char *words) {
    struct explanation explanation = explain(&file);
    assert_string_equal(cause_name(explanation.cause), cause_name(cause));
    assert_non_null(strstr(explanation.sentence, words));
    free(explanation.sentence);
    double sum = 0;
    for (size_t part = 0; part < PART_COUNT; part++) sum += explanation.parts[part].value;
    assert_near(sum, explanation.total);
    return explanation;
}

static void each_part_can_be_the_cause(void **state) {
    (void)state;
    struct explanation slow = expect(against(0.6, 0.1, 0.8), CAUSE_ALLOCATOR, "slower");
    assert_near(slow.parts[CAUSE_ALLOCATOR].value, 0.5);
    expect(against(0.01, 0.1, 0.8), CAUSE_ALLOCATOR, "faster");
    expect(against(0.1, 0.6, 0.8), CAUSE_KERNEL, "500 ms more");
    expect(against(0.05, 0.1, 1.3), CAUSE_PLACEMENT, "same code");
}

static void mixed_evidence_gives_the_split(void **state) {
    (void)state;
    expect(against(0.4, 0.3, 0.8), CAUSE_MIXED,
           "60% of the difference is inside malloc and free, 40%");
    struct case_file vague = against(0.2, 0.1, 0.8);
    vague.variant.shares[SHARE_ALLOCATOR].margin = 0.2;
    expect(vague, CAUSE_MIXED, "allocator");
}

static void placement_needs_the_same_code_and_work(void **state) {
    (void)state;
    struct case_file build = against(0.1, 0.1, 1.3), twin = build, busier = build;
    build.same_program = false;
    twin.allocator_differs = false;
    busier.variant.allocations *= 2;
    expect(build, CAUSE_ELSEWHERE, "cannot account");
    expect(twin, CAUSE_ELSEWHERE, "cannot account");
    expect(busier, CAUSE_ELSEWHERE, "cannot account");
}

static void no_verdict_means_no_cause(void **state) {
    (void)state;
    struct case_file unclear = against(0.6, 0.1, 0.8);
    unclear.verdict = VERDICT_UNCLEAR;
    expect(unclear, CAUSE_NONE, "more rounds");
    expect(against(0.11, 0.1, 0.8), CAUSE_NONE, "margin");
}

static void waiting_is_the_allocators_only_if_it_slept_there(void **state) {
    (void)state;
    struct case_file file = against(0.1, 0.1, 0.81);
    file.wall_ratio = about(file.slowdown = 2);
    file.variant.asleep = 1;
    expect(file, CAUSE_ELSEWHERE, "waiting");
    file.variant.blocked = 5;
    assert_near(expect(file, CAUSE_ALLOCATOR, "asleep").total, 1);
}

static void a_busy_machine_is_no_cause(void **state) {
    (void)state;
    struct case_file file = against(1.1, 0.1, 0.8);
    file.wall_ratio = about(file.slowdown = 8);
    assert_near(expect(file, CAUSE_ALLOCATOR, "slower").total, 1);
}

static void a_fixed_time_is_scaled_to_equal_work(void **state) {
    (void)state;
    struct case_file file = against(1.1, 0.1, 0.8);
    file.is_rate = true;
    file.cpu_ratio = file.wall_ratio = about(1);
    file.variant.allocations /= 2;
    assert_near(expect(file, CAUSE_ALLOCATOR, "slower").parts[CAUSE_ALLOCATOR].value, 1);
}

static void shares_leave_out_the_tap_and_divide_the_kernel(void **state) {
    (void)state;
    const uint64_t ms = 1000000;
    struct timing_ledger ledger = {
        .perf_samples = 4000,
        .sampled_ns = 1000 * ms,
        .followed_ns = 1000 * ms,
        .user_ns = {[CODE_PROGRAM] = 400 * ms, [CODE_ALLOCATOR] = 200 * ms, [CODE_TAP] = 200 * ms},
        .memory_ticks = 30,
        .other_ticks = 10,
        .at_exit_ns = 1150 * ms};
    struct timing timing = {0};
    timing_add(&timing, &ledger, 1.2, 1.2);
    const double expected[SHARE_KINDS] = {0.2, 0.15 + 0.05, 0.4, 0.05 + 0.15};
    for (enum share_kind kind = 0; kind < SHARE_KINDS; kind++)
        assert_near(timing_share(&timing, kind, kind).value, expected[kind]);
    assert_float_equal(timing_share(&timing, SHARE_ALLOCATOR, SHARE_ALLOCATOR).margin,
                       1.96 * sqrt(0.2 * 0.8 / 4000), 1e-4);
    vector_free(&timing.runs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_can_be_the_cause),
        cmocka_unit_test(mixed_evidence_gives_the_split),
        cmocka_unit_test(placement_needs_the_same_code_and_work),
        cmocka_unit_test(no_verdict_means_no_cause),
        cmocka_unit_test(waiting_is_the_allocators_only_if_it_slept_there),
        cmocka_unit_test(a_busy_machine_is_no_cause),
        cmocka_unit_test(a_fixed_time_is_scaled_to_equal_work),
        cmocka_unit_test(shares_leave_out_the_tap_and_divide_the_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
