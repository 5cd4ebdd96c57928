// In a race of revisions under several allocators, what a gate holds each variant against: the
// baseline's revision under the same allocator. Any other would blame a change for the allocator.
#include "base/text.h"
#include "judge/parts.h"

static bool agree_on(const struct facts *a, const struct facts *b, const char *key) {
    return text_equal(facts_get(a, key), facts_get(b, key));
}

static size_t counterpart_of(const struct result *result, size_t variant, size_t baseline) {
    const struct facts *details = result->details.items;
    if (!facts_get(&details[variant], DETAIL_COMMIT) ||
        agree_on(&details[variant], &details[baseline], DETAIL_ALLOCATOR))
        return baseline;
    for (size_t id = 0; id < result->details.count; id++) {
        if (agree_on(&details[id], &details[variant], DETAIL_ALLOCATOR) &&
            agree_on(&details[id], &details[baseline], DETAIL_COMMIT) &&
            agree_on(&details[id], &details[baseline], DETAIL_UNCOMMITTED))
            return id;
    }
    return baseline;
}

size_t *find_counterparts(const struct judgement *judgement) {
    const struct result *result = judgement->result;
    if (!judgement->baseline) return NULL;
    size_t baseline = index_find(&result->variants, judgement->baseline);
    size_t *counterparts = xcalloc(result->details.count, sizeof *counterparts);
    bool has_others = false;
    for (size_t id = 0; id < result->details.count; id++) {
        counterparts[id] = counterpart_of(result, id, baseline);
        has_others |= counterparts[id] != baseline && counterparts[id] != id;
    }
    if (has_others) return counterparts;
    free(counterparts);
    return NULL;
}
