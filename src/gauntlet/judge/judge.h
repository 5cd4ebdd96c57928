// From a result to what it shows: comparisons with verdicts, overall figures, warnings and the
// gate. The rules are in docs/statistics.md. A figure that does not exist is NAN.
#pragma once

#include "base/error.h"
#include "model/result.h"

enum verdict { VERDICT_UNCLEAR, VERDICT_SAME, VERDICT_BETTER, VERDICT_WORSE };

// Why a verdict is unclear.
enum doubt {
    DOUBT_NONE,
    DOUBT_NOISE,        // the interval is too wide
    DOUBT_FEW_SAMPLES,  // there is no interval
    DOUBT_SUMMARY_ONLY, // the file gives means, and not the runs
    DOUBT_ROUNDED,      // the file's figures are too coarse
    DOUBT_DRIFT,        // the sides were measured apart, and the machine may explain the outcome
    DOUBT_SLOW_RUNS,    // the typical run is no worse, but the mean is
    DOUBT_COUNT,
};

// What tells how the machine changed between two sides that were measured apart.
enum drift_source { DRIFT_UNKNOWN, DRIFT_BY_CONTROLS, DRIFT_BY_RECORD };

// A variant against the baseline, on one metric of one benchmark.
struct comparison {
    const struct series *baseline, *variant;
    double baseline_median, variant_median;
    size_t baseline_count, variant_count; // the samples used: rounds, runs or boots
    size_t baseline_boots, variant_boots; // 0 where the samples are paired, or not our own
    bool paired, by_boot;
    struct estimate ratio;      // variant over baseline
    struct estimate difference; // variant less baseline, where zeros leave no ratio
    // Either of those at the corrected level, for the typical run and for the mean. Only where a
    // gate needs them; the mean also where the metric leads.
    struct estimate corrected, corrected_mean;
    bool forgave_stall; // the mean leaves out one of the variant's runs
    bool has_slow_runs; // the mean is clearly worse, and by far more than the typical run
    enum drift_source drift_source;
    struct estimate drift; // the ratio that the machine alone would give, if that is known
    double alpha;          // the interval misses the truth this often
    double p, least_p;     // two-sided and uncorrected; the least that was possible
    enum verdict verdict;
    enum doubt doubt;
    size_t rounds_needed; // in all, to settle an unclear verdict; 0 if that cannot be told
    bool uncorrected;     // its samples are too few for ranks to reach the corrected level
    bool leads;           // its metric is its benchmark's leading one
    bool is_control;
    double over_control; // the ratio, with the controls' own change divided out
};

// The geometric mean of a variant's ratios over the benchmarks that both sides have.
struct overall {
    const char *metric, *variant;
    enum direction better;
    double ratio, low, high; // no bounds unless every benchmark has an interval
    double over_control;
    enum verdict verdict;
    size_t benchmarks;
    size_t verdicts[4]; // how many comparisons got each
};

// A benchmark that only one of the baseline and a variant has.
struct unmatched {
    const char *benchmark, *variant, *missing_from;
};

// A fact of the environment that is not the same in all sources.
struct contrast {
    const char *key;
    VECTOR(struct contrast_side {
        const char *value;
        char *holders; // the variants or files that have it
    })
    sides;
};

enum gate_outcome { GATE_PASSED, GATE_UNDECIDED, GATE_REGRESSION, GATE_FAILED_RUN };

struct gate_check {
    const char *metric;
    double limit;
    enum gate_outcome outcome;
    char *text; // one sentence
};

// Points into its result, which must outlive it unchanged.
struct judgement {
    const struct result *result;
    const char *baseline, *main_metric;    // NULL in an empty result
    VECTOR(struct comparison) comparisons; // by metric, then benchmark, then variant
    VECTOR(struct overall) overall;        // by metric, then variant
    // For each benchmark, the main metric, or where it lacks that the one that stands in for it.
    uint32_t *leading_metric;
    string_list
        spoken_names; // of each variant, for a sentence: "threads=4" for the swept value "4"
    VECTOR(struct unmatched) unmatched;
    VECTOR(struct contrast) contrasts;
    VECTOR(struct gate_check) gates;
    warning_list warnings; // the result's own, then the judge's
    string_list notes;     // likewise
    char *conclusion;      // one plain sentence
    bool control_moved;
    enum exit_status status;
};

// Fails if the criteria name a baseline, control or gated metric that the result lacks.
bool judge_check_criteria(const struct result *result, struct error *error);

NEVER_NULL struct judgement *judge(const struct result *result);
void judgement_free(struct judgement *judgement);

// NULL if the two were not compared.
const struct comparison *judgement_find(const struct judgement *judgement, const char *benchmark,
                                        const char *variant, const char *metric);

// One look of an early-stopping race, after `rounds` whole rounds of `benchmark`. `comparisons` is
// the number that the finished report will have on one metric, as given to look_after.
// Records the look's level in the benchmark's series, and returns whether the race may stop: no
// verdict on the main metric is unclear, and every gate is decided. Call it at each planned look,
// and once more if the race ends between two.
bool judge_look(struct result *result, const char *benchmark, size_t comparisons, size_t rounds);

// NULL if the two have no ratio in common.
const struct overall *judgement_overall(const struct judgement *judgement, const char *variant,
                                        const char *metric);

// How `variant` does against `rival` on a metric, by a comparison of those two alone, over the
// benchmarks that both have.
enum verdict judge_head_to_head(const struct result *result, const char *variant, const char *rival,
                                const char *metric);

const char *verdict_name(enum verdict verdict);
const char *gate_outcome_name(enum gate_outcome outcome);
// Why a verdict is unclear and what would settle it, as a new string; NULL if it is clear.
char *comparison_reason(const struct comparison *comparison);
// What the counts of a comparison count: "rounds", "boots a side" or "runs a side".
const char *comparison_counted(const struct comparison *comparison);
