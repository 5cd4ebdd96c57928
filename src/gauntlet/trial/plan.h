// What to race: benchmarks, the variants that each is run under, and how long to go on.
// A plan owns all that it points to, and a zero field is the default.
#pragma once

#include "allocators/allocators.h"
#include "model/metric.h"
#include "model/result.h"
#include "process/command.h"
#include "process/counters.h"
#include "revisions/revisions.h"

#include <sched.h>

// A figure that the program prints: the first group of the last match of a POSIX extended pattern.
struct figure_rule {
    char *benchmark; // the benchmark that it belongs to; NULL for that of the run
    char *metric, *pattern;
    char *unit; // NULL for none
    enum direction better;
    double scale; // multiplies the printed number; 0 for 1
};

enum output_policy {
    OUTPUT_WARN,    // standard output that differs from the baseline's gets a warning
    OUTPUT_SAME,    // it is a failure
    OUTPUT_FREE,    // it is not compared
    OUTPUT_DISCARD, // it goes to /dev/null
};
extern const char *const output_policy_names[OUTPUT_DISCARD + 1];

enum turns_policy {
    TURNS_UNASKED,   // ordinary runs, and a hint if turns would settle what those leave unclear
    TURNS_NEVER,     // ordinary runs
    TURNS_PREFERRED, // turns if they suit the program, else ordinary runs with a note
    TURNS_REQUIRED,  // turns, or a refusal
};

struct server_plan {
    command_list commands; // empty without a server
    struct command ready;  // all that are given of these three must hold
    char *ready_line;
    uint16_t ready_port;
    double ready_timeout; // 0 for the benchmark's timeout, or failing that 30 s
    struct command load;
    double idle; // the pause before idle memory is read; 0 for half a second
    cpu_set_t cpus;
};

// Each command_list has one command for all variants, or one for each build.
struct benchmark_plan {
    char *name;
    command_list programs;
    command_list prepare, conclude;
    struct command setup, cleanup;
    char *input;             // a file for the program's standard input
    char *directory;         // where every command starts
    string_list environment; // NAME=VALUE, for every command
    double timeout;
    cpu_set_t cpus;
    struct server_plan server;
    enum turns_policy turns;
    counter_set counters; // of the server if there is one, else of the program

    VECTOR(struct figure_rule) figures;
    bool figures_only; // leave out the runner's own metrics: wall, peak-rss and the rest
    string_list expect, ignore_lines;
    enum output_policy output;
    bool ignore_failure;     // a run that exits non-zero is still a sample
    struct facts parameters; // the values of a sweep that it stands for
    bool skip_proof; // another benchmark's proof, with the same program, stands for this one
};

struct variant_plan {
    char *name;
    struct allocator allocator;
    size_t build;
    const struct revision *revision; // the plan's, in whose copy its commands start; or NULL
    string_list environment;         // NAME=VALUE, for the program or, if there is one, the server
    struct facts parameters;         // the values of a sweep that it stands for
    bool by_default; // the user did not name it, so its failure does not stop the race
};

struct memory_limit {
    char *label;    // "16M", for the benchmark's name; NULL for the run with no limit
    uint64_t bytes; // 0 for no limit
};

struct limit_plan {
    VECTOR(struct memory_limit) sizes; // each benchmark is raced under each
    struct command neighbour;
    char *cgroup; // the folder to make groups in; see cgroup_acquire
};

// Whether benchmarks must not overlap, and are raced one after another.
enum sequence {
    SEQUENCE_NONE,
    SEQUENCE_OF_BENCHMARKS,
    SEQUENCE_OF_VARIANTS, // the benchmarks have one name, and each runs only the variant at its
                          // place
};

struct race_plan {
    VECTOR(struct benchmark_plan) benchmarks;
    VECTOR(struct variant_plan) variants;
    struct revisions revisions; // if there are any, each is a build
    struct limit_plan limits;
    size_t runs; // 0 to go on until the verdicts are clear
    size_t warmup;
    double budget; // for each benchmark; 0 for 60 s, which the first look outranks
    bool keep_going;
    bool announce;        // say on standard error how long it will take
    bool silent;          // show no progress
    bool runs_once;       // each variant does, with no proof; by default there is only `system`
    bool about_allocator; // even if no variant preloads one
    uint64_t seed;
    enum sequence sequence;
    size_t comparisons_elsewhere;    // that other races will add to the result, on one metric
    void (*on_round)(void *context); // called after each whole round; or NULL
    void *context;
};

// "NAME@16M" under a limit, else "NAME".
NEVER_NULL char *limited_name(const char *benchmark, const struct memory_limit *limit);

// Whether a figure that it prints has the name of this metric, and takes its place.
bool benchmark_prints(const struct benchmark_plan *benchmark, enum own_metric metric);
// Whether the metric is that of one of its counters.
bool benchmark_counts(const struct benchmark_plan *benchmark, enum own_metric metric);
enum own_metric metric_of_counter(enum counter counter);
// The first rate that the client of its server prints, or NULL.
const struct figure_rule *benchmark_rate(const struct benchmark_plan *benchmark);

// The text with each {NAME} of the parameters filled in. In a command, a value stays one word.
NEVER_NULL char *fill_parameters(const char *text, const struct facts *parameters, bool is_command);
// The variant's environment, with the benchmark's parameters filled in.
string_list variant_settings(const struct variant_plan *variant,
                             const struct benchmark_plan *benchmark);

// Refuses a benchmark that could not work: a bad pattern, a server with no sign of being ready.
bool benchmark_plan_check(const struct benchmark_plan *benchmark, struct error *error);

// Reads a list such as "0,2-3", of CPUs that this process may use.
bool parse_cpus(const char *text, cpu_set_t *cpus, struct error *error);

void benchmark_plan_free(struct benchmark_plan *benchmark);
void race_plan_drop_variants(struct race_plan *plan);
void race_plan_free(struct race_plan *plan);
