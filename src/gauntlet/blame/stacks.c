#include "blame/stacks.h"

#include "base/alloc.h"

#include <math.h>
#include <string.h>

// Whole stacks are written for the heaviest only: naming every frame can take longer than the run.
enum { WHOLE_STACKS = 1000, WHOLE_BY_BYTES = 100 };

void figures_add(struct figures *sum, const struct figures *more) {
    sum->smallest = sum->blocks > 0 ? fmin(sum->smallest, more->smallest) : more->smallest;
    sum->largest = fmax(sum->largest, more->largest);
    sum->blocks += more->blocks;
    sum->bytes += more->bytes;
    for (size_t bin = 0; bin < LIFETIME_BINS; bin++) sum->lifetimes[bin] += more->lifetimes[bin];
    sum->freed += more->freed;
    sum->freed_remotely += more->freed_remotely;
    sum->untracked += more->untracked;
    sum->most_alive += more->most_alive;
    sum->resizes += more->resizes;
    sum->small_steps += more->small_steps;
    sum->step_bytes += more->step_bytes;
    sum->moved_bytes += more->moved_bytes;
}

double lifetime_limit(size_t bin) {
    return bin + 1 < LIFETIME_BINS ? pow(10, (double)bin - 6) : INFINITY;
}

static struct figures figures_of(const struct stack *stack) {
    struct figures figures = {.blocks = (double)stack->blocks,
                              .bytes = (double)stack->bytes,
                              .smallest = (double)~stack->not_smallest,
                              .largest = (double)stack->largest,
                              .freed_remotely = (double)stack->freed_remotely,
                              .untracked = (double)stack->untracked,
                              .most_alive = (double)stack->most_alive,
                              .resizes = (double)stack->resizes,
                              .small_steps = (double)stack->small_steps,
                              .step_bytes = (double)stack->step_bytes,
                              .moved_bytes = (double)stack->moved_bytes};
    for (size_t bin = 0; bin < LIFETIME_BINS; bin++)
        figures.freed += figures.lifetimes[bin] = (double)stack->lifetimes[bin];
    return figures;
}

size_t stacks_shared(const struct call_stack *a, const struct call_stack *b) {
    size_t shared = 0;
    while (shared < a->depth && shared < b->depth && a->frames[shared] == b->frames[shared])
        shared++;
    return shared;
}

static int by_frames(const void *one, const void *other) {
    const struct call_stack *a = one, *b = other;
    size_t at = stacks_shared(a, b);
    if (at == a->depth || at == b->depth) return (a->depth > b->depth) - (a->depth < b->depth);
    return a->frames[at] > b->frames[at] ? 1 : -1;
}

stack_list stacks_of(const struct census_ledger *ledger) {
    stack_list stacks = {0};
    for (size_t i = 0; i <= ledger->stack_count && i < LEDGER_STACKS; i++) {
        const struct stack *stack = &ledger->stacks[i];
        if (stack->blocks && stack->depth <= STACK_DEPTH)
            vector_push(&stacks,
                        (struct call_stack){stack->frames, stack->depth, figures_of(stack)});
    }
    if (!stacks.count) return stacks;
    qsort(stacks.items, stacks.count, sizeof *stacks.items, by_frames);
    struct call_stack *kept = stacks.items;
    for (const struct call_stack *next = kept + 1; next < stacks.items + stacks.count; next++) {
        if (by_frames(kept, next) == 0)
            figures_add(&kept->figures, &next->figures);
        else
            *++kept = *next;
    }
    stacks.count = (size_t)(kept - stacks.items) + 1;
    return stacks;
}

static int by_blocks(const void *one, const void *other) {
    double a = ((const struct call_stack *)one)->figures.blocks;
    double b = ((const struct call_stack *)other)->figures.blocks;
    return a != b ? (a < b) - (a > b) : by_frames(one, other);
}

static int by_bytes(const void *one, const void *other) {
    double a = ((const struct call_stack *)one)->figures.bytes;
    double b = ((const struct call_stack *)other)->figures.bytes;
    return a != b ? (a < b) - (a > b) : by_frames(one, other);
}

// Stacks that differ only in their lines have the same names, and become one.
struct writer {
    const struct census_ledger *ledger;
    struct namer *namer;
    struct index names, paths;
    VECTOR(struct figures) sums; // of each path
};

static void add_path(struct writer *writer, const struct call_stack *stack, size_t depth) {
    VECTOR(size_t) path = {0};
    if (depth < stack->depth || !depth)
        vector_push(&path, index_add(&writer->names, "[rare stacks]"));
    for (size_t i = depth; i-- > 0;) {
        struct frame frame = namer_find(writer->namer, writer->ledger->modules, stack->frames[i]);
        for (size_t inlined = frame.places.count; inlined-- > 0;) {
            char *name = frame_name(&frame, &frame.places.items[inlined]);
            vector_push(&path, index_add(&writer->names, name));
            free(name);
        }
    }
    size_t number = index_add_bytes(&writer->paths, path.items, path.count * sizeof *path.items);
    if (number == writer->sums.count) vector_push(&writer->sums, (struct figures){0});
    figures_add(&writer->sums.items[number], &stack->figures);
    vector_free(&path);
}

static void write_paths(struct blame_entry *entry, const struct writer *writer) {
    for (size_t i = 0; i < index_count(&writer->names); i++)
        string_list_add(&entry->frames, index_key(&writer->names, i));
    for (size_t i = 0; i < writer->sums.count; i++) {
        const struct index_key *path = &writer->paths.keys.items[i];
        struct named_stack stack = {.allocations = writer->sums.items[i].blocks,
                                    .bytes = writer->sums.items[i].bytes};
        for (size_t at = 0, name; at < path->length; at += sizeof name) {
            memcpy(&name, path->bytes + at, sizeof name);
            vector_push(&stack.frames, (double)name);
        }
        vector_push(&entry->stacks, stack);
    }
}

void stacks_write(struct blame_entry *entry, const stack_list *stacks,
                  const struct census_ledger *ledger, struct namer *namer) {
    size_t count = stacks->count;
    struct call_stack *ranked = xcalloc(count + 1, sizeof *ranked);
    for (size_t i = 0; i < count; i++) ranked[i] = stacks->items[i];
    qsort(ranked, count, sizeof *ranked, by_blocks);
    if (count > WHOLE_STACKS)
        qsort(ranked + WHOLE_STACKS, count - WHOLE_STACKS, sizeof *ranked, by_bytes);

    struct writer writer = {.ledger = ledger, .namer = namer};
    for (size_t i = 0; i < count; i++) {
        bool is_whole = i < WHOLE_STACKS + WHOLE_BY_BYTES || !ranked[i].depth;
        add_path(&writer, &ranked[i], is_whole ? ranked[i].depth : 1);
    }
    write_paths(entry, &writer);
    index_free(&writer.names);
    index_free(&writer.paths);
    vector_free(&writer.sums);
    free(ranked);
}
