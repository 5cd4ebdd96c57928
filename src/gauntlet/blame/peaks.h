// Explains a difference in peak memory, by growth's four parts at each variant's peak.
#pragma once

#include "blame/dossier.h"

// Whether the plain runs' peaks differ by enough to explain.
bool peaks_differ(const struct dossier *dossier, const struct dossier *baseline, double margin);

// Fills the entry's `peak_split` from one run, unless that cannot be followed. Fails as trial_run
// does.
bool peak_take_split(struct dossier *dossier, struct workspace *workspace, struct trial trial,
                     struct error *error);

// Adds the keys `memory_cause` and `memory_sentence`.
void peak_write_cause(struct dossier *dossier, const struct dossier *baseline, double margin);
