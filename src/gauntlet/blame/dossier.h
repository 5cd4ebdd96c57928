// What is known of one variant on one benchmark, and how it compares with the baseline.
#pragma once

#include "blame/cause.h"
#include "blame/inquiry.h"
#include "model/blame.h"

typedef VECTOR(struct usage) usage_list;

struct dossier {
    const struct variant_plan *variant;
    char *refusal;           // why it has no explanation, or NULL
    usage_list plain, timed; // round by round
    struct timing timing;
    double census_wall, blocked;
    struct blame_entry entry;
};

// Fills `plain` from the race's samples, if it kept them.
void dossier_read_plain(struct dossier *dossier, const struct result *result, const char *benchmark,
                        bool has_server);
struct usage usage_median(const usage_list *list);

// Adds the keys `cpu`, `ceiling`, `peak_resident` and `instrument`.
void dossier_write_timing(struct dossier *dossier);
// Adds the keys that explain a comparison of the two.
void dossier_write_cause(struct dossier *dossier, const struct dossier *baseline,
                         const struct benchmark_plan *benchmark,
                         const struct comparison *comparison, double margin);
void dossier_free(struct dossier *dossier);
