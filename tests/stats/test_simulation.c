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
    double grain; // values are rounded to this, which makes ties; or 0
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
            series_add(result_series(result, "work", names[i], "wall", "s", LOWER_IS_BETTER),
                       value * (i ? truth->ratio : 1), (int32_t)round);
        }
    }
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
        struct truth truth = {1, 0.9, 0.05, NOISE_NORMAL, paired, 0};
        assert_near(coverage(&truth, 12, &random), 0.955, 0.022);
        truth.kind = NOISE_SKEWED;
        assert_near(coverage(&truth, 70, &random), 0.95, 0.022);
        truth.grain = 0.05;
        assert_true(coverage(&truth, 12, &random) > 0.94);
    }
}

struct outcomes {
    double any_claim, verdicts[4], rounds; // shares of races, and of first variants; the mean
};

static struct outcomes race(const struct truth *truth, size_t budget, int trials) {
    struct random random = {budget};
    struct outcomes outcomes = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct result *result = start(truth);
        size_t rounds = 0;
        do {
            size_t look = look_after(truth->variants, rounds);
            if (look > budget) look = budget;
            run_rounds(result, truth, rounds, look, &random);
            rounds = look;
        } while (!judge_look(result, "work", truth->variants, rounds) && rounds < budget);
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
    assert_true(race(&(struct truth){1, 1, 0.3, NOISE_NORMAL, true, 0}, 100, 2000).any_claim <
                0.05);
    assert_true(race(&(struct truth){4, 1, 0.3, NOISE_SKEWED, true, 0}, 60, 600).any_claim < 0.05);
}

static void real_differences_are_found_soon(void **state) {
    (void)state;
    struct outcomes large = race(&(struct truth){1, 0.9, 0.02, NOISE_NORMAL, true, 0}, 100, 200);
    assert_true(large.verdicts[VERDICT_BETTER] > 0.99 && large.rounds < 8);
    struct outcomes small = race(&(struct truth){4, 1.05, 0.05, NOISE_SKEWED, true, 0}, 100, 100);
    assert_true(small.verdicts[VERDICT_WORSE] > 0.95);
    struct outcomes none = race(&(struct truth){1, 1, 0.01, NOISE_NORMAL, true, 0}, 100, 200);
    assert_true(none.verdicts[VERDICT_SAME] > 0.95 && none.rounds < 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_truth),
        cmocka_unit_test(early_stopping_keeps_false_alarms_down),
        cmocka_unit_test(real_differences_are_found_soon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
