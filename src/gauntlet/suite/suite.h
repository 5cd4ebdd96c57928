// A suite file, read for one mode. docs/suite-files.md describes the format.
//
//   document, scope, fields       YAML with lines; modes and {variables}; keys into structs
//   metrics, benchmark, entries   the parts of a file, from the inside out
//   catalog, select, calibrate    the built-in suites; what is to run; the value of {reps}
#pragma once

#include "suite/scope.h"
#include "trial/plan.h"

#define SUITE_VERSION 1
// Stands in a benchmark's commands until it is calibrated.
#define REPS_PLACEHOLDER "{reps}"

struct suite_benchmark {
    struct benchmark_plan plan; // with has_builds, its commands are in the order of the variants
    char *alias;                // another name for --only to match, or NULL
    enum suite_mode mode;       // the first that runs it
    double calibrate;           // the seconds that {reps} should make a run take; or 0
    bool optional;              // if it fails when it is calibrated, it is left out
    struct facts packages, server_packages; // from a program that it needs to its package
};

struct suite_variant {
    char *name;      // NULL to go by its allocator's
    char *allocator; // as an item of -a; NULL to be raced under each allocator
    string_list environment;
};

struct suite {
    char *description;
    VECTOR(struct suite_benchmark) benchmarks;
    VECTOR(struct suite_variant) variants;
    bool has_builds;        // a variant has variables, so each has its own commands
    string_list allocators; // items of -a; "all" stands for those that `compare` would race
    string_list revisions;  // items of --git
    char *build;

    // Zero where the file does not say.
    size_t runs, warmup;
    double budget;
    bool keep_going;
    struct criteria criteria; // but the margin is DEFAULT_MARGIN
};

// Reads the file, with `overrides` in place of its variables. It is checked in every mode, so a
// mistake shows whichever is asked for. suite_free must follow either way.
bool suite_read(const char *path, enum suite_mode mode, const struct facts *overrides,
                struct suite *suite, struct error *error);

void suite_benchmark_free(struct suite_benchmark *benchmark);
void suite_free(struct suite *suite);
