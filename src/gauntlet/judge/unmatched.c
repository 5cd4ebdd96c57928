// What only one side has.
#include "judge/parts.h"

bool has_samples(const struct result *result, const struct series *like, size_t variant) {
    const struct series *series =
        result_find_ids(result, like->benchmark_id, variant, like->metric_id);
    return series && series->samples.count;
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
