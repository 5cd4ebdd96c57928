// What people are shown of a judgement, whatever the format: which rows, in which words.
#pragma once

#include "base/units.h"
#include "judge/judge.h"
#include "render/view/table.h"

// view_choice.c

enum metric_choice {
    METRICS_ESSENTIAL, // those that lead a benchmark or are gated, and memory
    METRICS_USUAL,     // all but details such as faults
    METRICS_ALL,
};

// As ids, the main one first.
typedef VECTOR(size_t) id_list;
id_list chosen_metrics(const struct judgement *judgement, enum metric_choice choice);
// The id of the one to show beside the main metric as "memory", or NOT_FOUND.
size_t memory_metric(const struct judgement *judgement);

typedef const struct comparison *comparison_ref;
typedef VECTOR(comparison_ref) comparison_list;
comparison_list comparisons_on(const struct judgement *judgement, size_t metric);
// Controls, then regressions, then gains, then the rest; the largest first within each.
void sort_by_interest(comparison_ref *comparisons, size_t count);
// Puts only the first few (at least one) in that order, in one pass.
void lead_by_interest(comparison_ref *comparisons, size_t count, size_t leading);

// details.c

#define ALL_ROWS SIZE_MAX

struct extent {
    size_t rows;  // a longer table shows only its largest changes
    size_t width; // of the terminal, where not all rows are shown
    bool cramped; // there is no room for a table for each variant
};

// Whether several variants share one benchmark, so that a summary says all.
bool is_one_race(const struct judgement *judgement);
void add_benchmark_tables(table_list *tables, const struct judgement *judgement, size_t metric,
                          struct extent extent);
// The table that a page opens with, if there is one: each variant's main metric and memory.
table_list opening_tables(const struct judgement *judgement);
// For each metric, its summary and then every row.
table_list full_tables(const struct judgement *judgement, enum metric_choice choice,
                       bool after_opening);

// view.c

// The differences between the files' environments; no rows if there are none.
struct table contrast_table(const struct judgement *judgement);
// What each variant is: its allocator, command and settings. No rows if nothing is known.
struct table settings_table(const struct result *result);
// The facts on which all sources agree.
struct facts shared_environment(const struct result *result);

// "ngspice: 5 variants, 18 rounds"
NEVER_NULL char *headline(const struct judgement *judgement);

// A line of explanation, and perhaps lines of a program's output to quote under it.
struct remark {
    enum remark_kind { REMARK_FAILURE, REMARK_WARNING, REMARK_NOTE } kind;
    const char *code; // of a warning
    char *text, *quoted;
};
typedef VECTOR(struct remark) remark_list;

// Failures, warnings and notes, in that order; the notes include what only one side has.
remark_list remarks_of(const struct judgement *judgement, bool all);
void remark_list_free(remark_list *remarks);
const char *remark_title(enum remark_kind kind);

// "Gate passed", and so on.
const char *gate_title(enum gate_outcome outcome);
enum tone gate_tone(enum gate_outcome outcome);
enum tone verdict_tone(enum verdict verdict);
struct figure format_ratio(double ratio); // "0.842"; "" for NAN

struct range {
    double low, high; // NAN where there are no values
};
struct range range_of(const struct series *series);
