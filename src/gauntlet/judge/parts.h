// The judge's steps, in the order they run. Private to this folder.
#pragma once

#include "judge/judge.h"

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

// verdict.c

// Fills in the comparisons of one metric, which name their two series and nothing else. They are
// corrected as members of a family of at least `family`.
void decide_family(const struct judgement *judgement, struct comparison *comparisons, size_t count,
                   size_t family, const struct origins *origins);

// gate.c

bool gate_covers(const struct gate *gate, const struct comparison *comparison);
enum gate_outcome gate_outcome(const struct gate *gate, const struct comparison *comparison);
void check_gates(struct judgement *judgement);

// summary.c

void relate_to_controls(struct judgement *judgement);
void find_overall(struct judgement *judgement);
void find_unmatched(struct judgement *judgement);
// Whether the variant with this id has samples of the same benchmark and metric.
bool has_samples(const struct result *result, const struct series *like, size_t variant);

// contrast.c

void find_contrasts(struct judgement *judgement);

// caveats.c

void add_caveats(struct judgement *judgement);

// conclusion.c

NEVER_NULL char *conclude(const struct judgement *judgement);
