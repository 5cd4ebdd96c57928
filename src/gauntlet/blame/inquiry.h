// One run under the tap.
#pragma once

#include "blame/watch.h"
#include "trial/trial.h"

// What the subject used: the server while its client ran, or else the program.
struct usage {
    double wall, cpu, peak_resident;
};
struct usage usage_of(const struct trial *trial, const struct outcome *outcome);

struct inquiry {
    // Set these first.
    enum ledger_kind kind;
    bool timer_only;  // of a timing run
    bool times_calls; // of a census

    union {
        struct ledger *head;
        struct timing_ledger *timing;
        struct census_ledger *census;
    };
    struct usage usage;
    struct memory_curve curve; // of a census
    char *refusal;             // why the ledger says nothing of use, or NULL
};

// Fails as trial_run does. inquiry_free must follow either way.
bool inquiry_run(struct inquiry *inquiry, struct workspace *workspace, struct trial trial,
                 struct error *error);
void inquiry_free(struct inquiry *inquiry);
