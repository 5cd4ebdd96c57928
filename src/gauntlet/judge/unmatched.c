// What only one side has.
#include "judge/parts.h"

// Old files, and other tools, give the memory of the largest process. That is the tree's only if
// there is no other. A series that pools both kinds has several processes and is not `tree`.
bool measure_alike(const struct series *a, const struct series *b) {
    return (a->tree && b->tree) || (a->processes <= 1 && b->processes <= 1);
}

bool has_samples(const struct result *result, const struct series *like, size_t variant) {
    const struct series *series =
        result_find_ids(result, like->benchmark_id, variant, like->metric_id);
    return series && series->samples.count && measure_alike(series, like);
}

void find_unmatched(struct judgement *judgement) {
    // A sparse table could otherwise list far more gaps than it has samples.
    enum { MOST_LISTED = 100000 };
    const struct result *result = judgement->result;
    size_t baseline = index_find(&result->variants, judgement->baseline);
    vector_each(each, &result->series) {
        const struct series *series = *each;
        if (judgement->unmatched.count >= MOST_LISTED) return;
        if (series->metric_id != judgement->leading_metric[series->benchmark_id]) continue;
        if (series->samples.count == 0) continue;
        bool is_baseline = series->variant_id == baseline;
        size_t end = is_baseline ? index_count(&result->variants) : baseline + 1;
        for (size_t other = is_baseline ? 0 : baseline; other < end; other++)
            if (!has_samples(result, series, other))
                vector_push(&judgement->unmatched,
                            (struct unmatched){series->benchmark, series->variant,
                                               index_key(&result->variants, other)});
    }
}
