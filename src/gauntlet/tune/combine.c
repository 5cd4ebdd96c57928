#include "tune/search.h"

#include <math.h>

static bool has_part(const struct contender *contender, size_t part) {
    for (size_t i = 0; i < contender->part_count; i++)
        if (contender->parts[i] == part) return true;
    return false;
}

bool contender_includes(const struct contender *whole, const struct contender *part) {
    bool includes = whole->allocator == part->allocator;
    for (size_t i = 0; i < part->part_count; i++) includes &= has_part(whole, part->parts[i]);
    return includes;
}

static const struct contender *bare_allocator(const struct search *search, size_t allocator) {
    vector_each(contender, &search->contenders) {
        if (contender->allocator == allocator && !contender->part_count && has_score(contender))
            return contender;
    }
    return NULL;
}

static bool is_new(const struct search *search, const struct contender *combination) {
    vector_each(other, &search->contenders) {
        if (other->part_count == combination->part_count && contender_includes(other, combination))
            return false;
    }
    return true;
}

// Adds a single setting to `base`, with the scores that it would have if their effects added up.
static bool join(const struct search *search, const struct contender *base,
                 const struct contender *single, const struct contender *bare,
                 struct contender *joined) {
    size_t part = single->parts[0];
    if (base->part_count == MOST_PARTS || has_part(base, part)) return false;
    *joined =
        (struct contender){.allocator = base->allocator,
                           .part_count = base->part_count + 1,
                           .complexity = base->complexity + single->complexity - bare->complexity,
                           .seconds = base->seconds};
    size_t place = 0;
    for (size_t i = 0; i < base->part_count; i++) {
        if (!search->compatible(search->context, base->parts[i], part)) return false;
        place += base->parts[i] < part;
        joined->parts[i + (base->parts[i] > part)] = base->parts[i];
    }
    joined->parts[place] = part;
    for (size_t i = 0; i < search->measure_count; i++)
        joined->scores[i] = base->scores[i] + single->scores[i] - bare->scores[i];
    return is_new(search, joined);
}

// Two settings are worth joining if the first helps, and the second helps too or brings the first
// back within the limits.
static bool is_worth_trying(const struct search *search, const struct contender *base,
                            const struct contender *bare, const struct contender *joined) {
    double error = hypot(score_error(search, base, GOAL), score_error(search, bare, GOAL));
    bool base_helps = base->scores[GOAL] < bare->scores[GOAL] - fmax(search->margin, error);
    bool gains = joined->scores[GOAL] < base->scores[GOAL] - search->margin;
    return base_helps && !limit_broken(search, joined) && (gains || limit_broken(search, base));
}

// False if none is expected to beat the leader.
static bool best_combination(const struct search *search, struct contender *best) {
    double to_beat = search->contenders.items[search_leader(search)].scores[GOAL] - search->margin;
    bool found = false;
    vector_each(base, &search->contenders) {
        const struct contender *bare = bare_allocator(search, base->allocator);
        if (!bare || !base->part_count || !has_score(base)) continue;
        vector_each(single, &search->contenders) {
            struct contender joined;
            if (single->allocator != base->allocator || single->part_count != 1 ||
                !has_score(single) || !join(search, base, single, bare, &joined) ||
                !is_worth_trying(search, base, bare, &joined) || joined.scores[GOAL] >= to_beat)
                continue;
            to_beat = joined.scores[GOAL];
            *best = joined;
            found = true;
        }
    }
    return found;
}

void search_combine(struct search *search, size_t most) {
    for (struct contender best; most-- && best_combination(search, &best);)
        vector_push(&search->contenders, best);
}
