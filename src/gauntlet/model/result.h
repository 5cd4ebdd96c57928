// What was measured: the one model that the runner and the readers fill, the judge reads and the
// renderers show. It holds raw samples and no conclusions.
//
// A result owns all that it points to, and copies every string given to it. Names are any bytes but
// NUL; the renderers make them safe.
#pragma once

#include "base/index.h"
#include "base/vector.h"
#include "model/blame.h"
#include "model/tuning.h"

#include <stdbool.h>
#include <stdint.h>

#define DEFAULT_MARGIN 0.02
// No program starts in less, so "sort@100" is a name and not a limit.
#define LEAST_MEMORY_LIMIT (512 << 10)
#define NO_ROUND (-1)
// The variant of a file that names none. Merging gives it the file's label or name.
#define UNNAMED_VARIANT ""

// Where samples came from: one invocation of the tool, or one file of another tool's.
struct source {
    char *name; // the file's path as the user gave it; NULL for a live run
    char *race; // samples with the same race and round were taken together, and pair; or NULL
    struct facts environment;
};

struct sample {
    double value;    // finite
    float step;      // of the last digit printed, in the series' unit (1000 for "12.K"); 0 if exact
    int32_t round;   // from 0, or NO_ROUND
    uint32_t source; // in result.sources
};

enum direction { LOWER_IS_BETTER, HIGHER_IS_BETTER };

// The samples of one metric of one benchmark under one variant, in the order they were taken.
struct series {
    const char *benchmark, *variant, *metric, *unit;
    uint32_t benchmark_id, variant_id, metric_id; // in the result's indexes of names
    enum direction better;
    VECTOR(struct sample) samples;
    struct facts parameters; // the values of a sweep that it was measured at
    bool tree;               // it covers the whole tree of processes, not the largest alone
    unsigned processes;      // the most that a run had; 0 if that is not known
    bool turns;              // its variants ran in short turns
    // Its file does not say which way is better, so `better` is lower: by the convention for a
    // bare "value" or "mean", or else for want of any sign.
    bool direction_assumed, direction_unknown;
    bool output_differs; // its variant printed something else than the baseline
    bool one_process;    // the samples are repeats inside one process
    bool summary_only;   // each sample is a mean of runs that the file does not list
    double stddev;       // of those runs, if the file gives it; else NAN
    double total;        // the file's own figure over all samples (x11perf's `trep`); else NAN
    double alpha;        // the share of false alarms left to it by early stopping; 0 without that
};

enum failure_reason {
    FAILURE_EXIT,
    FAILURE_SIGNAL,
    FAILURE_TIMEOUT,
    FAILURE_OOM,
    FAILURE_OUTPUT,
    FAILURE_UNVERIFIED, // the variant was refused: its allocator did not serve the program
};

struct failure {
    const char *benchmark, *variant;
    int32_t round; // NO_ROUND for a run outside the rounds
    enum failure_reason reason;
    char *detail;      // a phrase such as "exited with status 3", or NULL
    char *stderr_tail; // or NULL
};

// Lines of `text` after the first are shown as they are, so they can quote a program's output.
struct warning {
    char *code, *text;
};
typedef VECTOR(struct warning) warning_list;

// What the untimed run showed of a variant's allocator.
struct proof {
    char *benchmark, *variant;
    char *served_by; // the allocator that really served the program, such as "glibc 2.36"; or NULL
    double allocations;
};

// A benchmark that is another one under a memory limit.
struct limited_benchmark {
    char *benchmark, *unlimited, *label; // "ngspice@16M", "ngspice" and "16M"
    double bytes;
};

// A figure over the course of one run.
struct timeline {
    char *benchmark, *variant, *metric, *unit;
    number_list times, values;
};

struct gate {
    char *metric; // NULL for the main metric
    double limit; // 0.05 for 5%
};

// How the samples are to be judged. All but the last two are saved with them.
struct criteria {
    char *baseline;    // NULL for the first variant
    char *main_metric; // NULL for "wall", or failing that the first metric
    double margin;
    string_list controls;
    VECTOR(struct gate) gates;
    bool free_output; // variants may print different things
};

struct result {
    // Names, in order of first mention.
    struct index benchmarks, variants, metrics, units;
    VECTOR(struct series *) series; // each stays at its address
    struct index series_keys;       // the three ids of each series, in the same order
    VECTOR(struct facts) details;   // of each variant, in the order of `variants`
    VECTOR(struct source) sources;  // never empty: a live run or a single file fills the first
    VECTOR(struct failure) failures;
    VECTOR(struct proof) proofs;
    warning_list warnings;
    string_list notes;     // remarks that need no action, such as which peak is meant
    struct facts commands; // from a benchmark's name to its command
    VECTOR(struct limited_benchmark) memory_limits;
    VECTOR(struct timeline) timelines;
    growth_list growth;
    blame_list blame;
    struct tuning tuning;
    struct tuned tuned;
    struct facts extras; // top-level keys that a later release wrote, each with its JSON text
    struct criteria criteria;
    char *label;              // the --label that its variants already bear, or NULL
    bool variants_are_labels; // as lmbench's kernels are: files that name the same one pool
    char *invocation;         // the command line that repeats it, or NULL
    bool has_seed;
    uint64_t seed;
};

// The members that are saved, read, merged and freed by their descriptions in keys.c.
extern const struct schema result_schema, series_schema;

NEVER_NULL struct result *result_new(void);
void result_free(struct result *result);

// Finds or adds a series, in constant time. One that exists keeps its unit and direction.
__attribute__((returns_nonnull)) struct series *
result_series(struct result *result, const char *benchmark, const char *variant, const char *metric,
              const char *unit, enum direction better);
// NULL if there is none.
struct series *result_find(const struct result *result, const char *benchmark, const char *variant,
                           const char *metric);
struct series *result_find_ids(const struct result *result, size_t benchmark, size_t variant,
                               size_t metric);

// Adds an exact sample of the first source. The pointer is good until the next is added.
struct sample *series_add(struct series *series, double value, int32_t round);
// The median of the samples; NAN if there are none.
double series_median(const struct series *series);

// Finds or adds a variant, which fixes its place in the order, and returns its details. The
// pointer is good until the next variant is added.
struct facts *result_variant(struct result *result, const char *name);
// The environment of the first source.
struct facts *result_environment(struct result *result);
// Adds an empty source and returns its number.
uint32_t result_add_source(struct result *result);

// Records that "UNLIMITED@LABEL" is that benchmark under a limit.
void result_limit(struct result *result, const char *unlimited, const char *label, uint64_t bytes);
void result_fail(struct result *result, const char *benchmark, const char *variant, int32_t round,
                 enum failure_reason reason, const char *detail, const char *stderr_tail);
// Adds the benchmarks and variants of `growth`, which have no series, to the result's names.
void result_name_growth(struct result *result);
void result_prove(struct result *result, const char *benchmark, const char *variant,
                  const char *served_by, uint64_t allocations);
// Each leaves out an exact repeat.
void result_warn(struct result *result, const char *code, const char *format, ...)
    PRINTF_LIKE(3, 4);
void result_note(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);
void warning_add(warning_list *warnings, const char *code, const char *text);
void warning_list_free(warning_list *warnings);

// Names as the result file spells them.
const char *failure_reason_name(enum failure_reason reason);
bool failure_reason_parse(const char *name, enum failure_reason *reason);

void criteria_add_control(struct criteria *criteria, const char *benchmark);
void criteria_add_gate(struct criteria *criteria, const char *metric, double limit);
void criteria_free(struct criteria *criteria);
