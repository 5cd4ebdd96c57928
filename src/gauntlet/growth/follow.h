// One run of a variant under the tap in src/tap/growth.
#pragma once

#include "growth/trend.h"
#include "growth/watch.h"
#include "trial/trial.h"

struct following {
    // Set `limit` and `is_brief` first. The rest starts as zero.
    struct growth_watch watch;

    struct period work; // when a server's client ran; else all of the run
    struct outcome outcome;
    char *refusal; // why the looks do not tell its blocks, or NULL

    struct workspace *workspace;
};

// Fails if the tap is missing, which is better known before any run.
bool following_check_installed(struct error *error);

// Fails as trial_run does, but an interrupt only ends the run. following_free must follow.
bool following_run(struct following *following, struct workspace *workspace, struct trial trial,
                   struct error *error);
void following_free(struct following *following);
