#include "pages/runs.h"

/* A bin's runs differ in length and alignment. Trying a few keeps the search constant in time. */
enum { TRIES_IN_A_BIN = 4 };
/* A long block costs so much to fault in that a wider search pays. */
enum { TRIES_FOR_A_LONG_BLOCK = 16 };
/* A place that is less than 1/n dirty is no better than fresh huge pages. */
enum { LEAST_DIRTY_SHARE = 64 };

static struct link *lists[2][BIN_COUNT];

static struct run_set {
    struct bins bins;
    size_t bytes;
} sets[2] = {{.bins.lists = lists[0]}, {.bins.lists = lists[1]}};

static struct run_set *set_of(enum run_state state) {
    return &sets[state == RUN_CLEAN];
}

size_t runs_bytes(enum run_state state) {
    return set_of(state)->bytes;
}

static struct range range_of(struct link *link) {
    struct span *head = span_of_link(link);
    return (struct range){head->start, (size_t)head->run_units * UNIT};
}

static void insert(enum run_state state, struct range run) {
    struct span *head = map_span(run.start), *tail = map_span(range_end(run) - UNIT);
    head->start = run.start;
    head->run_units = tail->run_units = (uint32_t)(run.bytes / UNIT);
    head->run_state = tail->run_state = (uint8_t)state;
    bins_insert(&set_of(state)->bins, &head->link, head->run_units);
    set_of(state)->bytes += run.bytes;
}

static enum run_state withdraw(struct range run) {
    struct span *head = map_span(run.start), *tail = map_span(range_end(run) - UNIT);
    enum run_state state = head->run_state;
    bins_remove(&set_of(state)->bins, &head->link, head->run_units);
    set_of(state)->bytes -= run.bytes;
    head->run_state = tail->run_state = RUN_NONE;
    return state;
}

/* The state and length of the run that has `unit` as one of its ends. */
static enum run_state tag_at(const char *unit, size_t *bytes) {
    struct span *span = map_find_span(unit);
    if (!span || span->run_state == RUN_NONE) return RUN_NONE;
    *bytes = (size_t)span->run_units * UNIT;
    return span->run_state;
}

struct range runs_add(enum run_state state, struct range range) {
    size_t bytes = 0;
    if (tag_at(range.start - UNIT, &bytes) == state) {
        range.start -= bytes;
        range.bytes += bytes;
        withdraw((struct range){range.start, bytes});
    }
    if (tag_at(range_end(range), &bytes) == state) {
        withdraw((struct range){range_end(range), bytes});
        range.bytes += bytes;
    }
    insert(state, range);
    return range;
}

struct range runs_find(enum run_state state, size_t bytes, size_t alignment) {
    const struct bins *bins = &set_of(state)->bins;
    unsigned bin = bins_first_from(bins, bin_of((uint32_t)(bytes / UNIT)));
    for (; bin != BIN_NONE; bin = bins_first_from(bins, bin + 1)) {
        int tries = TRIES_IN_A_BIN;
        list_for_each(link, bins->lists[bin]) {
            struct range run = range_of(link);
            if (align_up(run.start, alignment) + bytes <= range_end(run)) return run;
            if (--tries == 0) break;
        }
    }
    return (struct range){0};
}

struct range runs_largest(enum run_state state) {
    struct link *link = bins_largest(&set_of(state)->bins);
    return link ? range_of(link) : (struct range){0};
}

void runs_cut(struct range run, struct range part) {
    enum run_state state = withdraw(run);
    size_t before = (size_t)(part.start - run.start), after = run.bytes - before - part.bytes;
    if (before) insert(state, (struct range){run.start, before});
    if (after) insert(state, (struct range){range_end(part), after});
}

size_t runs_free_from(char *start, size_t enough) {
    size_t total = 0, bytes = 0;
    while (total < enough && tag_at(start + total, &bytes) != RUN_NONE) total += bytes;
    return total;
}

size_t runs_length_at(enum run_state state, char *start) {
    size_t bytes = 0;
    return tag_at(start, &bytes) == state ? bytes : 0;
}

/* A place for a block, and how much of it is dirty. */
struct place {
    char *start, *first_run;
    size_t dirty;
};

/* From the start of a dirty run if the block fits there, and otherwise as little before it as will
 * do. */
static struct place place_around(struct range run, size_t bytes) {
    struct place place = {run.start, run.start, 0};
    size_t found = 0, length = 0;
    for (enum run_state state; found < bytes && (state = tag_at(run.start + found, &length));) {
        length = min_size(length, bytes - found);
        found += length;
        if (state == RUN_DIRTY) place.dirty += length;
    }
    while (found < bytes) {
        enum run_state state = tag_at(place.start - UNIT, &length);
        if (state == RUN_NONE) return (struct place){0};
        place.first_run -= length;
        length = min_size(length, bytes - found);
        found += length;
        place.start -= length;
        if (state == RUN_DIRTY) place.dirty += length;
    }
    return place;
}

static struct place best_place_from(unsigned bin, size_t bytes, struct place best) {
    const struct bins *bins = &set_of(RUN_DIRTY)->bins;
    int tries = TRIES_FOR_A_LONG_BLOCK;
    for (bin = bins_first_from(bins, bin); bin != BIN_NONE; bin = bins_first_from(bins, bin + 1)) {
        list_for_each(link, bins->lists[bin]) {
            struct place place = place_around(range_of(link), bytes);
            if (place.dirty > best.dirty) best = place;
            if (--tries == 0) return best;
        }
    }
    return best;
}

void freshness_add(struct freshness *freshness, char *start, struct range part) {
    freshness->bytes += part.bytes;
    for (char *page = align_down(part.start, HUGE_PAGE); page < range_end(part);
         page += HUGE_PAGE) {
        size_t index = (size_t)(page - align_down(start, HUGE_PAGE)) / HUGE_PAGE;
        if (index >= sizeof freshness->units) return;
        freshness->units[index] += (uint8_t)(range_in_huge_page(part, page).bytes / UNIT);
    }
}

static void cut_across(char *first_run, struct range range, struct freshness *clean) {
    char *start = range.start;
    for (struct range run = {first_run, 0}; range.bytes; run.start = range.start) {
        enum run_state state = tag_at(run.start, &run.bytes);
        struct range part = {range.start,
                             min_size((size_t)(range_end(run) - range.start), range.bytes)};
        runs_cut(run, part);
        if (state == RUN_CLEAN) freshness_add(clean, start, part);
        range = (struct range){range_end(part), range.bytes - part.bytes};
    }
}

struct range runs_cut_around_dirty(size_t bytes, struct freshness *clean) {
    struct range largest = runs_largest(RUN_DIRTY);
    if (!largest.start) return largest;
    struct place best = best_place_from(bin_of((uint32_t)(largest.bytes / 4 / UNIT)), bytes,
                                        place_around(largest, bytes));
    if (!best.start || best.dirty < bytes / LEAST_DIRTY_SHARE) return (struct range){0};
    struct range range = {best.start, bytes};
    cut_across(best.first_run, range, clean);
    return range;
}

void runs_cut_from(struct range range, struct freshness *clean) {
    cut_across(range.start, range, clean);
}

bool runs_cut_before(struct range range, struct freshness *clean) {
    struct place place = place_around((struct range){range_end(range), 0}, range.bytes);
    if (place.start) cut_across(place.first_run, range, clean);
    return place.start != NULL;
}

static const char *verify_run(enum run_state state, struct range run, unsigned bin) {
    size_t head = 0, tail = 0;
    if (tag_at(run.start, &head) != state || tag_at(range_end(run) - UNIT, &tail) != state ||
        head != tail)
        return "a free run's two tags disagree";
    if (bin_of((uint32_t)(run.bytes / UNIT)) != bin) return "a free run is in the wrong bin";
    if (tag_at(range_end(run), &head) == state) return "two free runs were not merged";
    size_t kind = map_kind(run.start);
    return kind == KIND_UNKNOWN || kind == KIND_FREED ? NULL : "a free run is marked as in use";
}

const char *runs_verify(void) {
    for (enum run_state state = RUN_DIRTY; state <= RUN_CLEAN; state++) {
        const struct run_set *set = set_of(state);
        size_t total = 0;
        bins_for_each(bin, &set->bins) {
            list_for_each(link, set->bins.lists[bin]) {
                const char *fault = verify_run(state, range_of(link), bin);
                if (fault) return fault;
                total += range_of(link).bytes;
            }
        }
        if (total != set->bytes) return "the free runs do not add up to their total";
    }
    return NULL;
}
