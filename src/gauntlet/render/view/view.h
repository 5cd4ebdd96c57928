// What people are shown of a judgement, whatever the format: which rows, in which words.
#pragma once

#include "base/units.h"
#include "judge/judge.h"
#include "render/view/table.h"

struct extent {
    bool all_rows;    // not only the largest changes of a long table
    bool all_metrics; // also CPU times and faults
    size_t width;     // of the terminal, where not all rows are shown
};

// view_tables.c

// The overall figures, if there are several benchmarks, and then the comparisons.
table_list result_tables(const struct judgement *judgement, struct extent extent);

// view_choice.c

// The metrics to show, as ids: the main one first.
typedef VECTOR(size_t) id_list;
id_list shown_metrics(const struct judgement *judgement, bool all_metrics);

typedef const struct comparison *comparison_ref;
typedef VECTOR(comparison_ref) comparison_list;
comparison_list comparisons_on(const struct judgement *judgement, size_t metric);
// Controls, then clear changes, then the rest; the largest first within each.
void sort_by_interest(comparison_ref *comparisons, size_t count);
// Puts only the first few (at least one) in that order, in one pass.
void lead_by_interest(comparison_ref *comparisons, size_t count, size_t leading);

// view.c

// The differences between the files' environments; no rows if there are none.
struct table contrast_table(const struct judgement *judgement);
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
