#include "growth/sites.h"

#include "base/alloc.h"
#include "growth/wrappers.h"

#include <inttypes.h>
#include <math.h>

enum { NAMED_STACKS = 400, LISTED_SITES = 10 };
#define TRIFLE 0.01 // of all sites' bytes: one with less is not listed

struct stack_figures {
    uint32_t stack;
    double bytes, rate, live, blocks;
};
typedef VECTOR(struct stack_figures) figures_list;

// Each stack's live bytes over the looks of a period.
struct spread {
    double low, sum, high;
    size_t looks; // in which it had any
};

struct spreads {
    struct spread *of_stack;
    double looks, time; // their number, and their mean time
};

// A period that no look fell in has the one before it, or else the start, when nothing was live.
static struct spreads spreads_in(const history *looks, struct period period) {
    struct spreads spreads = {.of_stack = xcalloc(GROWTH_STACKS, sizeof(struct spread))};
    vector_each(look, looks) {
        bool stands_in = !spreads.looks && look->time <= period.to &&
                         (look == vector_last(looks) || look[1].time > period.to);
        if (!stands_in && (look->time < period.from || look->time > period.to)) continue;
        spreads.looks++;
        spreads.time += (look->time - spreads.time) / spreads.looks;
        vector_each(holding, &look->holdings) {
            struct spread *spread = &spreads.of_stack[holding->stack];
            spread->low = spread->looks++ ? fmin(spread->low, holding->live) : holding->live;
            spread->high = fmax(spread->high, holding->live);
            spread->sum += holding->live;
        }
    }
    return spreads;
}

static struct level level_of(const struct spreads *spreads, uint32_t stack) {
    const struct spread *spread = &spreads->of_stack[stack];
    return (struct level){.low = (double)spread->looks < spreads->looks ? 0 : spread->low,
                          .mean = spread->sum / fmax(spreads->looks, 1),
                          .high = spread->high};
}

// The middle of three measures, so that a site whose blocks come and go in batches gains nothing.
static double gain_between(struct level before, struct level after) {
    double low = after.low - before.low, mean = after.mean - before.mean,
           high = after.high - before.high;
    return fmax(fmin(low, mean), fmin(fmax(low, mean), high));
}

static int by_falling_bytes(const void *one, const void *other) {
    const struct stack_figures *a = one, *b = other;
    if (a->bytes != b->bytes) return a->bytes < b->bytes ? 1 : -1;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

static figures_list weigh_stacks(enum site_choice choice, const history *looks,
                                 struct period period) {
    struct spreads middle = spreads_in(looks, period_part(period, 3, 5));
    struct spreads late = spreads_in(looks, period_part(period, 5, 5));
    figures_list list = {0};
    vector_each(holding, &vector_last(looks)->holdings) {
        double gain =
            gain_between(level_of(&middle, holding->stack), level_of(&late, holding->stack));
        double rate = late.time > middle.time ? gain / (late.time - middle.time) : 0;
        // What it got at start-up is no growth. A rate is rough, so a near miss counts in full.
        double grown = rate * vector_last(looks)->time;
        double bytes = choice == SITES_THAT_PIN                                    ? holding->pinned
                       : choice == SITES_THAT_HOLD || grown > 0.75 * holding->live ? holding->live
                                                                                   : grown;
        if (bytes >= 1)
            vector_push(&list, (struct stack_figures){holding->stack, bytes, rate, holding->live,
                                                      holding->blocks});
    }
    free(middle.of_stack);
    free(late.of_stack);
    if (list.count) qsort(list.items, list.count, sizeof *list.items, by_falling_bytes);
    return list;
}

// Stacks are one site if they share its line or, with no lines, its function.
static char *key_of(const struct step *step) {
    const struct place *place = step->place;
    if (!place->function) return xformat("%s %" PRIx64, step->frame.library, step->frame.offset);
    return xformat("%s %s %s:%d", step->frame.library, place->function,
                   place->file ? place->file : "", place->line);
}

static void describe(struct growth_site *site, const struct site_path *path) {
    *site = (struct growth_site){.place = code_place_of(&path->steps->frame, path->steps->place)};
    string_set(&site->through, path->through);
    for (const struct step *step = path->steps + 1; step < path->steps + path->count; step++)
        vector_push(&site->callers, code_place_of(&step->frame, step->place));
}

struct group {
    struct stack_figures figures; // first, for by_falling_bytes
    struct site_path path;        // of its largest stack
};

void sites_choose(struct growth_entry *entry, enum site_choice choice, const history *looks,
                  struct period period, const struct growth_ledger *ledger, struct namer *namer) {
    figures_list stacks = weigh_stacks(choice, looks, period);
    struct site_finder finder = {.ledger = ledger, .namer = namer};
    struct index keys = {0};
    VECTOR(struct group) groups = {0};
    double total = 0;
    vector_each(stack, &stacks) total += stack->bytes;
    for (size_t i = 0; i < stacks.count && i < NAMED_STACKS; i++) {
        const struct stack_figures *stack = &stacks.items[i];
        if (stack->bytes < total * TRIFLE / NAMED_STACKS) break;
        struct site_path path = site_finder_find(&finder, stack->stack);
        if (!path.count) continue;
        char *key = key_of(path.steps);
        size_t number = index_add(&keys, key);
        free(key);
        if (number >= groups.count)
            vector_push(&groups, (struct group){{.stack = stack->stack}, path});
        struct stack_figures *sum = &groups.items[number].figures;
        sum->bytes += stack->bytes;
        sum->rate += stack->rate;
        sum->live += stack->live;
        sum->blocks += stack->blocks;
    }
    if (groups.count) qsort(groups.items, groups.count, sizeof *groups.items, by_falling_bytes);
    vector_each(group, &groups) {
        if (entry->sites.count == LISTED_SITES || group->figures.bytes < TRIFLE * total) break;
        struct growth_site site;
        describe(&site, &group->path);
        site.bytes = round(group->figures.bytes);
        site.rate = round(group->figures.rate);
        site.live = round(group->figures.live);
        site.blocks = round(group->figures.blocks);
        vector_push(&entry->sites, site);
    }
    vector_free(&groups);
    index_free(&keys);
    site_finder_free(&finder);
    vector_free(&stacks);
}
