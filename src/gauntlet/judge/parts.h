// The judge's steps, in the order they run. Private to this folder.
#pragma once

#include "judge/judge.h"

static inline bool output_is_suspect(const struct result *result, const struct series *series) {
    return series->output_differs && !result->criteria.free_output;
}

// pairing.c

// The values to compare, in new arrays. Paired ones are in the same order on both sides.
struct sides {
    double *baseline, *variant;
};

// The race and the boot of each source, as numbers that are equal where the names are.
struct origins {
    size_t *race, *boot; // NOT_FOUND where unknown
};

struct origins origins_of(const struct result *result);
void origins_free(struct origins *origins);

// Chooses the unit of comparison (rounds, boots or runs), and records it with its counts. Boots
// are the unit when there are enough of them to reach `boot_alpha`.
struct sides sides_of(struct comparison *comparison, const struct origins *origins,
                      double boot_alpha);
enum boot_figure { BOOT_MEDIAN, BOOT_MEAN };
// The values of a comparison whose unit has been chosen.
struct sides sides_again(const struct comparison *comparison, const struct origins *origins,
                         enum boot_figure figure);
void sides_free(struct sides *sides);

// verdict.c

// Fills in the comparisons of one metric, which name their two series and nothing else. They are
// corrected as members of a family of at least `family`.
void decide_family(const struct judgement *judgement, struct comparison *comparisons, size_t count,
                   size_t family, const struct origins *origins);

// overall.c

void relate_to_controls(struct judgement *judgement);
void find_overall(struct judgement *judgement);

// drift.c

// Sets each comparison's drift, and withholds the verdicts that it may explain.
void allow_for_drift(struct judgement *judgement);
// A ratio of the comparison's, with its drift divided out or allowed for.
struct estimate without_drift(const struct comparison *comparison, struct estimate ratio);

// counterparts.c

// For each variant, the id of the one that a gate compares it with, as a new array; its own if it
// is not gated. NULL if that is the baseline for all.
size_t *find_counterparts(const struct judgement *judgement);

// gate.c

bool gate_covers(const struct gate *gate, const struct comparison *comparison);
// Whether a race may stop for the gates' sake, after so many rounds.
bool gates_are_settled(const struct judgement *gated, size_t rounds);
// `gated` has the comparisons to go by. It is `judgement` itself unless there are counterparts.
void check_gates(struct judgement *judgement, const struct judgement *gated);

// unmatched.c

void find_unmatched(struct judgement *judgement);
// Whether the variant with this id has samples of the same benchmark and metric.
bool has_samples(const struct result *result, const struct series *like, size_t variant);
// Whether two series of one metric measure the same thing, and may be compared.
bool measure_alike(const struct series *a, const struct series *b);

// contrast.c

void find_contrasts(struct judgement *judgement);

// caveats.c

void add_caveats(struct judgement *judgement);

// conclusion.c

NEVER_NULL char *conclude(const struct judgement *judgement);
