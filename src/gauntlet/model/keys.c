// The keys of the result file that need no code of their own. docs/result-format.md defines them.
#include "model/result.h"

static bool is_of_search(const void *result) {
    return ((const struct result *)result)->tuning.goal != NULL;
}

// clang-format off
#define T struct proof
static const struct schema proof =
    RECORD(T, FIELD(T, benchmark), FIELD(T, variant), FIELD(T, served_by), FIELD(T, allocations));
#undef T

#define T struct limited_benchmark
static const struct schema limited_benchmark =
    RECORD(T, FIELD(T, benchmark), FIELD(T, unlimited), FIELD(T, label), FIELD(T, bytes));
#undef T

#define T struct timeline
static const struct schema timeline = RECORD(T,
    FIELD(T, benchmark), FIELD(T, variant), FIELD(T, metric), FIELD(T, unit),
    FIELD(T, times), FIELD(T, values));
#undef T

#define T struct result
const struct schema result_schema = RECORD(T,
    NESTED(T, proofs, LIST_OF(&proof)),
    NESTED(T, memory_limits, LIST_OF(&limited_benchmark)),
    NESTED(T, tuned, &tuned_schema, .applies = is_of_search),
    NESTED(T, tuning, &tuning_schema, .applies = is_of_search),
    NESTED(T, timelines, LIST_OF(&timeline), .optional = true),
    NESTED(T, growth, LIST_OF(&growth_entry_schema), .optional = true),
    NESTED(T, blame, LIST_OF(&blame_entry_schema), .optional = true));
#undef T

#define T struct series
const struct schema series_schema = RECORD(T,
    FIELD(T, parameters, .optional = true),
    FIELD(T, tree, .optional = true),
    FIELD(T, processes, .optional = true),
    FIELD(T, turns, .optional = true),
    FIELD(T, direction_assumed, .optional = true),
    FIELD(T, direction_unknown, .optional = true),
    FIELD(T, output_differs, .optional = true),
    FIELD(T, one_process, .optional = true),
    FIELD(T, summary_only, .optional = true),
    FIELD(T, stddev, .optional = true),
    FIELD(T, total, .optional = true));
// clang-format on
