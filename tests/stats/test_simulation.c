// Races with a known truth, put through the judge as the runner puts them.
#include "judge/judge.h"
#include "noise.h"
#include "stats/looks.h"

#include <stdio.h>

struct truth {
    size_t variants; // beside the baseline
    double ratio, spread;
    enum noise kind;
    bool paired;
    double grain;      // values are rounded to this, which makes ties; or 0
    double slow_share; // of the variants' runs, which take three times as long
};

static struct result *start(const struct truth *truth) {
    struct result *result = result_new();
    if (truth->paired) string_set(&result->sources.items[0].race, "race");
    return result;
}

static void run_rounds(struct result *result, const struct truth *truth, size_t from, size_t to,
                       struct random *random) {
    static const char *const names[] = {"base", "a", "b", "c", "d"};
    for (size_t round = from; round < to; round++) {
        // The machine drifts; only pairing can see through that.
        double drift = truth->paired && truth->grain == 0 ? 1 + 0.3 * random_unit(random) : 1;
        for (size_t i = 0; i <= truth->variants && i < COUNT_OF(names); i++) {
            double value = drift * exp(truth->spread * noise(random, truth->kind));
            if (truth->grain > 0) value = floor(value / truth->grain) * truth->grain;
            if (i && truth->slow_share > 0 && random_unit(random) < truth->slow_share) value *= 3;
            series_add(result_series(result, "work", names[i], "wall", "s", LOWER_IS_BETTER),
                       value * (i ? truth->ratio : 1), (int32_t)round);
        }
    }
}

static size_t race_until_clear(struct result *result, const struct truth *truth, size_t budget,
                               struct random *random) {
    size_t rounds = 0;
    do {
        size_t look = look_after(truth->variants, rounds);
        if (look > budget) look = budget;
        run_rounds(result, truth, rounds, look, random);
        rounds = look;
    } while (!judge_look(result, "work", truth->variants, rounds) && rounds < budget);
    return rounds;
}

static double coverage(const struct truth *truth, size_t rounds, struct random *random) {
    enum { TRIALS = 1000 };
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct result *result = start(truth);
        run_rounds(result, truth, 0, rounds, random);
        struct judgement *judgement = judge(result);
        struct estimate ratio = judgement->comparisons.items[0].ratio;
        covered += ratio.low <= truth->ratio + 1e-9 && truth->ratio - 1e-9 <= ratio.high;
        judgement_free(judgement);
        result_free(result);
    }
    return (double)covered / TRIALS;
}

// Three standard errors of 1000 trials are 0.021.
static void intervals_cover_the_truth(void **state) {
    (void)state;
    struct random random = {1};
    for (int paired = 0; paired < 2; paired++) {
        struct truth truth = {1, 0.9, 0.05, NOISE_NORMAL, paired, 0, 0};
        assert_near(coverage(&truth, 12, &random), 0.955, 0.022);
        truth.kind = NOISE_SKEWED;
        assert_near(coverage(&truth, 70, &random), 0.95, 0.022);
        truth.grain = 0.05;
        assert_true(coverage(&truth, 12, &random) > 0.94);
    }
}

static void add_runs(struct result *result, const char *benchmark, const char *variant,
                     const double *logs, size_t count) {
    struct series *series = result_series(result, benchmark, variant, "wall", "s", LOWER_IS_BETTER);
    for (size_t i = 0; i < count; i++) series_add(series, exp(logs[i]), NO_ROUND);
}

// The share of overall intervals that miss a true ratio of 1. Each benchmark has `few` noisy runs
// against 50 steady ones, and `shared` of the noise's variance is common to the benchmarks.
static double misses(size_t benchmarks, size_t few, double spread, double shared) {
    enum { TRIALS = 1000, MANY = 50 };
    static const char *const names[] = {"a", "b", "c", "d"};
    struct random random = {few};
    int missed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct result *result = result_new();
        double common[MANY], logs[MANY];
        for (size_t i = 0; i < MANY; i++) common[i] = sqrt(shared) * noise(&random, NOISE_NORMAL);
        for (size_t row = 0; row < benchmarks && row < COUNT_OF(names); row++) {
            for (size_t i = 0; i < MANY; i++) logs[i] = 0.01 * noise(&random, NOISE_NORMAL);
            add_runs(result, names[row], "steady", logs, MANY);
            for (size_t i = 0; i < MANY; i++)
                logs[i] = spread * (common[i] + sqrt(1 - shared) * noise(&random, NOISE_NORMAL));
            add_runs(result, names[row], "noisy", logs, few);
        }
        struct judgement *judgement = judge(result);
        missed += !(judgement->overall.items->low <= 1 && 1 <= judgement->overall.items->high);
        judgement_free(judgement);
        result_free(result);
    }
    printf("%zu benchmarks, %zu runs with noise %g: %d misses\n", benchmarks, few, spread, missed);
    return (double)missed / TRIALS;
}

static void intervals_allow_for_unequal_spread(void **state) {
    (void)state;
    assert_true(misses(1, 10, 0.2, 0) < 0.06);
    assert_true(misses(1, 7, 0.05, 0) < 0.06);
    assert_true(misses(1, 13, 2, 0) < 0.06);
}

static void overall_intervals_allow_for_shared_noise(void **state) {
    (void)state;
    assert_true(misses(4, 10, 0.05, 0) < 0.06);
    assert_true(misses(4, 10, 0.05, 0.8) < 0.06);
}

// Five runs a side cannot reach the corrected level of 40 comparisons by their ranks.
static void few_samples_raise_few_false_alarms(void **state) {
    (void)state;
    enum { TRIALS = 300, ROWS = 40, RUNS = 5 };
    struct random random = {4};
    int alarmed = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct result *result = result_new();
        for (int row = 0; row < 2 * ROWS; row++) {
            double logs[RUNS];
            for (size_t i = 0; i < RUNS; i++)
                logs[i] = 0.1 * noise(&random, trial % 2 ? NOISE_SKEWED : NOISE_NORMAL);
            add_runs(result, (char[]){(char)('0' + row / 2), 0}, row % 2 ? "new" : "old", logs,
                     RUNS);
        }
        struct judgement *judgement = judge(result);
        const size_t *verdicts = judgement->overall.items->verdicts;
        alarmed += verdicts[VERDICT_BETTER] || verdicts[VERDICT_WORSE];
        judgement_free(judgement);
        result_free(result);
    }
    printf("%d of %d reports of few samples claim a difference\n", alarmed, TRIALS);
    assert_true(alarmed <= TRIALS / 20);
}

// The shares of early-stopping races with each outcome of a gate at 5%.
struct gated {
    double outcomes[GATE_FAILED_RUN + 1];
};

static struct gated gate_races(const struct truth *truth) {
    enum { TRIALS = 400, BUDGET = 60 };
    struct random random = {3};
    struct gated gated = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        struct result *result = start(truth);
        criteria_add_gate(&result->criteria, NULL, 0.05);
        race_until_clear(result, truth, BUDGET, &random);
        struct judgement *judgement = judge(result);
        gated.outcomes[judgement->gates.items->outcome] += 1.0 / TRIALS;
        judgement_free(judgement);
        result_free(result);
    }
    printf("ratio %g, %g of runs slow: the gate passes %.1f%% and fails %.1f%%\n", truth->ratio,
           truth->slow_share, 100 * gated.outcomes[GATE_PASSED],
           100 * gated.outcomes[GATE_REGRESSION]);
    return gated;
}

static void the_gate_errs_seldom(void **state) {
    (void)state;
    struct truth truth = {1, 1, 0.02, NOISE_SKEWED, true, 0, 0};
    assert_true(gate_races(&truth).outcomes[GATE_PASSED] > 0.95);
    truth.ratio = 1.05;
    struct gated on_the_limit = gate_races(&truth);
    assert_true(on_the_limit.outcomes[GATE_PASSED] + on_the_limit.outcomes[GATE_REGRESSION] < 0.05);
    truth = (struct truth){1, 1, 0.01, NOISE_NORMAL, true, 0, 0.2};
    // One such race in twenty meets no slow run; three standard errors are 0.033.
    assert_true(gate_races(&truth).outcomes[GATE_PASSED] < 0.083);
}

struct outcomes {
    double any_claim, verdicts[4], rounds; // shares of races, and of first variants; the mean
};

static struct outcomes race(const struct truth *truth, size_t budget, int trials) {
    struct random random = {budget};
    struct outcomes outcomes = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct result *result = start(truth);
        size_t rounds = race_until_clear(result, truth, budget, &random);
        struct judgement *judgement = judge(result);
        bool claim = false;
        vector_each(each, &judgement->comparisons)
            claim = claim || each->verdict == VERDICT_BETTER || each->verdict == VERDICT_WORSE;
        outcomes.any_claim += (double)claim / trials;
        outcomes.verdicts[judgement->comparisons.items[0].verdict] += 1.0 / trials;
        outcomes.rounds += (double)rounds / trials;
        judgement_free(judgement);
        result_free(result);
    }
    printf(
        "ratio %g, noise %g, %zu variants: %.1f%% claim a difference, %.1f%% same, %.0f rounds\n",
        truth->ratio, truth->spread, truth->variants, 100 * outcomes.any_claim,
        100 * outcomes.verdicts[VERDICT_SAME], outcomes.rounds);
    return outcomes;
}

// The noise is so large that `same` never ends a race early, which is the hardest case.
static void early_stopping_keeps_false_alarms_down(void **state) {
    (void)state;
    assert_true(race(&(struct truth){1, 1, 0.3, NOISE_NORMAL, true, 0, 0}, 100, 2000).any_claim <
                0.05);
    assert_true(race(&(struct truth){4, 1, 0.3, NOISE_SKEWED, true, 0, 0}, 60, 600).any_claim <
                0.05);
}

static void real_differences_are_found_soon(void **state) {
    (void)state;
    struct outcomes large = race(&(struct truth){1, 0.9, 0.02, NOISE_NORMAL, true, 0, 0}, 100, 200);
    assert_true(large.verdicts[VERDICT_BETTER] > 0.99 && large.rounds < 8);
    struct outcomes small =
        race(&(struct truth){4, 1.05, 0.05, NOISE_SKEWED, true, 0, 0}, 100, 100);
    assert_true(small.verdicts[VERDICT_WORSE] > 0.95);
    struct outcomes none = race(&(struct truth){1, 1, 0.01, NOISE_NORMAL, true, 0, 0}, 100, 200);
    assert_true(none.verdicts[VERDICT_SAME] > 0.95 && none.rounds < 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_truth),
        cmocka_unit_test(intervals_allow_for_unequal_spread),
        cmocka_unit_test(overall_intervals_allow_for_shared_noise),
        cmocka_unit_test(few_samples_raise_few_false_alarms),
        cmocka_unit_test(the_gate_errs_seldom),
        cmocka_unit_test(early_stopping_keeps_false_alarms_down),
        cmocka_unit_test(real_differences_are_found_soon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
