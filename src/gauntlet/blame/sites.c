#include "blame/sites.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>

enum {
    SITE_DEPTH = 4, // frames that may tell one site from another
    LISTED_BY_COUNT = 10,
    LISTED_BY_BYTES = 3,
    LISTED_FOR_ADVICE = 10,
    MANY_STEPS = 100,
    POOL_LIFETIME_BIN = 4, // most of a pool's blocks live under 10 ms
    POOL_TURNOVER = 20,    // and each place in it is used this many times
};
#define POOL_SECONDS 2e-9 // to take a block from a pool and give it back
#define TRIFLE 0.002      // of all blocks or bytes: a site with less is not listed
#define NEARLY_ALL 0.9
#define WORTHWHILE 0.01 // of CPU time

// A run of neighbours in the sorted stacks.
struct site_group {
    const struct call_stack *first, *end;
    struct figures figures;
    bool listed;
};
typedef VECTOR(struct site_group) site_list;

// The stacks from `first` on that share `depth` frames with it.
static struct site_group group_at(const struct call_stack *first, const struct call_stack *end,
                                  size_t depth) {
    struct site_group group = {.first = first, .end = first};
    do figures_add(&group.figures, &group.end++->figures);
    while (group.end < end && stacks_shared(first, group.end) >= depth);
    return group;
}

static bool grows_in_steps(const struct figures *figures) {
    return figures->small_steps >= MANY_STEPS && figures->small_steps > figures->blocks / 2;
}

static bool is_uniform(const struct figures *figures) {
    return figures->smallest == figures->largest || grows_in_steps(figures);
}

// Adds the sites of a group, and returns the blocks of those that are uniform. A wrapper such as
// xmalloc is known by no name: it has many sizes, and its callers have one each.
static double add_sites(site_list *sites, struct site_group group, size_t depth) {
    size_t before = sites->count;
    double uniform = 0;
    if (!is_uniform(&group.figures) && depth < SITE_DEPTH) {
        for (const struct call_stack *next = group.first; next < group.end;) {
            struct site_group callers = group_at(next, group.end, depth + 1);
            double found = add_sites(sites, callers, depth + 1);
            if (callers.figures.blocks > 1) uniform += found;
            next = callers.end;
        }
        if (uniform >= group.figures.blocks / 5) return uniform;
    }
    sites->count = before;
    vector_push(sites, group);
    return is_uniform(&group.figures) ? group.figures.blocks : 0;
}

// The bin of the median life, or LIFETIME_BINS if most blocks are never freed.
static size_t median_bin(const struct figures *figures) {
    double half = (figures->blocks - figures->untracked) / 2, sum = 0;
    size_t bin = 0;
    while (bin < LIFETIME_BINS && (sum += figures->lifetimes[bin]) <= half) bin++;
    return bin;
}

// As a share of CPU time; 0 where a pool does not fit. Every call is taken to cost the same.
static double pool_gain(const struct figures *figures, const struct costs *costs) {
    bool fits = figures->smallest == figures->largest && figures->resizes == 0 &&
                figures->freed >= 0.9 * figures->blocks &&
                median_bin(figures) <= POOL_LIFETIME_BIN &&
                figures->most_alive * POOL_TURNOVER <= figures->blocks &&
                figures->freed_remotely <= 0.01 * figures->freed;
    if (!fits || costs->cpu <= 0 || costs->calls <= 0) return 0;
    double now = costs->in_allocator * fmin((figures->blocks + figures->freed) / costs->calls, 1);
    double gain = (now - figures->blocks * POOL_SECONDS) / costs->cpu;
    return gain >= WORTHWHILE ? gain : 0;
}

static void write_advice(struct call_site *site, const struct figures *figures,
                         const struct costs *costs) {
    double gain = pool_gain(figures, costs);
    site->advice.gain = gain > 0 ? gain : NAN;
    if (!grows_in_steps(figures) && gain == 0) return;
    site->advice.kind = xstrdup(gain > 0 ? "pool" : "growth");
    site->advice.text =
        gain > 0
            ? xformat("A pool would save about %.0f%% of the CPU time: %s blocks of %s, with "
                      "short lives and about %s alive at once.",
                      100 * gain, format_count(figures->blocks).text,
                      format_size(figures->largest).text, format_count(figures->most_alive).text)
            : xformat("A buffer grows by %s small reallocs, of %s on average, up to %s, and "
                      "this allocator moved %s of its bytes; reserve its size, or double it.",
                      format_count(figures->small_steps).text,
                      format_size(round(figures->step_bytes / figures->small_steps)).text,
                      format_size(figures->largest).text,
                      figures->moved_bytes > 0 ? format_size(figures->moved_bytes).text : "none");
}

// Narrows the group to stacks that share `depth` frames and make `least` blocks, if there are such.
static bool narrow_to_caller(struct site_group *group, size_t depth, double least) {
    for (const struct call_stack *next = group->first; next < group->end;) {
        struct site_group callers = group_at(next, group->end, depth);
        if (next->depth >= depth && callers.figures.blocks >= least) {
            *group = callers;
            return true;
        }
        next = callers.end;
    }
    return false;
}

// The site itself, and then the callers that nearly all of its blocks have.
static void write_places(struct call_site *site, struct site_group group,
                         const struct census_ledger *ledger, struct namer *namer) {
    double least = NEARLY_ALL * group.figures.blocks;
    for (size_t i = 0; i < SITE_DEPTH && narrow_to_caller(&group, i + 1, least); i++) {
        struct frame frame = namer_find(namer, ledger->modules, group.first->frames[i]);
        vector_each(place, &frame.places) {
            bool is_caller = site->place.name != NULL;
            if (place_is_systems(place) && (is_caller || place < vector_last(&frame.places)))
                continue;
            if (is_caller) vector_push(&site->callers, code_place_of(&frame, place));
            if (!is_caller) site->place = code_place_of(&frame, place);
        }
    }
}

static void write_figures(struct call_site *site, const struct figures *figures) {
    size_t bin = median_bin(figures);
    site->allocations = figures->blocks;
    site->bytes = figures->bytes;
    site->smallest = figures->smallest;
    site->largest = figures->largest;
    site->freed = figures->freed / (figures->blocks - figures->untracked);
    site->median_life_under = bin < LIFETIME_BINS ? lifetime_limit(bin) : NAN;
    site->most_alive = figures->most_alive;
}

static int by_count(const void *one, const void *other) {
    const struct site_group *a = one, *b = other;
    if (a->figures.blocks != b->figures.blocks)
        return a->figures.blocks < b->figures.blocks ? 1 : -1;
    return (a->first > b->first) - (a->first < b->first);
}

static void choose_listed(site_list *sites, const struct costs *costs) {
    qsort(sites->items, sites->count, sizeof *sites->items, by_count);
    struct figures all = {0};
    vector_each(site, sites) figures_add(&all, &site->figures);
    size_t advised = 0;
    vector_each(site, sites) {
        bool has_advice = grows_in_steps(&site->figures) || pool_gain(&site->figures, costs) > 0;
        bool leads =
            site - sites->items < LISTED_BY_COUNT && site->figures.blocks >= TRIFLE * all.blocks;
        site->listed = leads || (has_advice && advised++ < LISTED_FOR_ADVICE);
    }
    double limit = INFINITY;
    for (size_t i = 0; i < LISTED_BY_BYTES; i++) {
        struct site_group *largest = NULL;
        vector_each(site, sites) {
            double bytes = site->figures.bytes;
            if (bytes < limit && (!largest || bytes > largest->figures.bytes)) largest = site;
        }
        if (!largest || largest->figures.bytes < TRIFLE * all.bytes) break;
        largest->listed = true;
        limit = largest->figures.bytes;
    }
}

void sites_write(struct blame_entry *entry, const stack_list *stacks,
                 const struct census_ledger *ledger, struct namer *namer,
                 const struct costs *costs) {
    site_list sites = {0};
    for (size_t next = 0; next < stacks->count;) {
        struct site_group group = group_at(&stacks->items[next], stacks->items + stacks->count, 1);
        if (group.first->depth) add_sites(&sites, group, 1);
        next = (size_t)(group.end - stacks->items);
    }
    if (sites.count) choose_listed(&sites, costs);
    vector_each(group, &sites) {
        if (!group->listed) continue;
        vector_push(&entry->sites, (struct call_site){0});
        struct call_site *site = vector_last(&entry->sites);
        write_places(site, *group, ledger, namer);
        write_figures(site, &group->figures);
        write_advice(site, &group->figures, costs);
    }
    vector_free(&sites);
}
