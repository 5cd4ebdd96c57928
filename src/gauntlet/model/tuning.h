// What `gauntlet tune` looked for, tried and confirmed. docs/tune.md defines each member.
#pragma once

#include "model/schema.h"

// How much worse a metric may get, and what the confirming race showed of it.
struct tuning_bound {
    char *metric;
    double limit;
    double ratio, low, high;
};

#define TRIED_BASELINE "baseline"
#define TRIED_PROPOSED "proposed"
#define TRIED_DROPPED "dropped"
#define TRIED_OVER_LIMIT "over-limit"
#define TRIED_FAILED "failed"
#define TRIED_REFUSED "refused"
#define TRIED_NOT_RUN "not-run"

// Its ratios to the baseline are the search's own: rough, and flattering to those that did best.
struct tried_candidate {
    char *name, *allocator;
    struct facts env;
    unsigned runs;
    double goal, time, memory;
    char *outcome; // one of TRIED_*
    char *reason;  // why it failed or was refused, or the metric that was over its limit
};

#define TUNING_CONFIRMED "confirmed"
#define TUNING_NO_GAIN "no-gain"
#define TUNING_UNCLEAR "unclear"
#define TUNING_OVER_LIMIT "over-limit"
#define TUNING_FAILED "failed"
#define TUNING_INTERRUPTED "interrupted"

struct tuning {
    char *goal; // a metric; NULL if the result is not of a search
    bool higher_is_better;
    char *time_metric, *memory_metric;
    VECTOR(struct tuning_bound) keep;
    char *outcome; // one of TUNING_*
    double seconds;
    VECTOR(struct tried_candidate) tried;
};

struct tuned {
    char *allocator; // NULL if nothing was confirmed
    char *library;   // to preload, or NULL
    char *package;   // the Debian package that has that library, or NULL
    struct facts env;
    double ratio, low, high;
};

extern const struct schema tuning_schema, tuned_schema, tuning_bound_schema, tried_candidate_schema;
