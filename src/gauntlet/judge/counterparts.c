// In a race of revisions under several allocators, what a gate holds each variant against: the
// baseline's revision under the same allocator. Any other would blame a change for the allocator.
#include "base/text.h"
#include "judge/parts.h"

#include <string.h>

static bool agree_on(const struct facts *a, const struct facts *b, const char *key) {
    return text_equal(facts_get(a, key), facts_get(b, key));
}

// A variant is named BUILD/ALLOCATOR. Its commit would not do: two builds may share one.
static size_t build_name_length(const struct result *result, size_t variant) {
    const char *name = index_key(&result->variants, variant);
    const char *allocator = facts_get(&result->details.items[variant], DETAIL_ALLOCATOR);
    return strlen(name) - (allocator && text_ends_with(name, allocator) ? strlen(allocator) : 0);
}

static bool are_one_build(const struct result *result, size_t a, size_t b) {
    size_t length = build_name_length(result, a);
    return length == build_name_length(result, b) &&
           !strncmp(index_key(&result->variants, a), index_key(&result->variants, b), length);
}

static size_t counterpart_of(const struct result *result, size_t variant, size_t baseline) {
    const struct facts *details = result->details.items;
    if (!facts_get(&details[variant], DETAIL_COMMIT) ||
        agree_on(&details[variant], &details[baseline], DETAIL_ALLOCATOR))
        return baseline;
    for (size_t id = 0; id < result->details.count; id++) {
        if (agree_on(&details[id], &details[variant], DETAIL_ALLOCATOR) &&
            are_one_build(result, id, baseline))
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
