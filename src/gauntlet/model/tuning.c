#include "model/tuning.h"

// clang-format off
#define T struct tuning_bound
const struct schema tuning_bound_schema = RECORD(T,
    FIELD(T, metric), FIELD(T, limit), FIELD(T, ratio), FIELD(T, low), FIELD(T, high));
#undef T

#define T struct tried_candidate
const struct schema tried_candidate_schema = RECORD(T,
    FIELD(T, name), FIELD(T, allocator), FIELD(T, env), FIELD(T, runs),
    FIELD(T, goal), FIELD(T, time), FIELD(T, memory),
    FIELD(T, outcome), FIELD(T, reason, .optional = true));
#undef T

#define T struct tuning
const struct schema tuning_schema = RECORD(T,
    FIELD(T, goal), FIELD(T, higher_is_better), FIELD(T, time_metric), FIELD(T, memory_metric),
    NESTED(T, keep, LIST_OF(&tuning_bound_schema)),
    FIELD(T, outcome), FIELD(T, seconds),
    NESTED(T, tried, LIST_OF(&tried_candidate_schema)));
#undef T

#define T struct tuned
const struct schema tuned_schema = RECORD(T,
    FIELD(T, allocator), FIELD(T, library, .optional = true), FIELD(T, package, .optional = true),
    FIELD(T, env), FIELD(T, ratio), FIELD(T, low), FIELD(T, high));
// clang-format on
