#include "check/leaks/graph.h"

#include "check/state/members.h"

#include <sys/auxv.h>

static void count_block(const struct block *block, void *count) {
    *(size_t *)count += block->facts.state != STATE_QUARANTINED;
}

/* The loader keeps some blocks, such as thread-local storage, from the stacks of ended threads. */
static bool is_loaders(stack_id allocated) {
    static uintptr_t loader;
    if (!loader) loader = getauxval(AT_BASE);
    const struct call_stack *stack = stack_of(allocated);
    return loader && stack->depth && stack->frames->module && stack->frames->module->bias == loader;
}

static void add_node(const struct block *block, void *context) {
    struct graph *graph = context;
    if (block->facts.state == STATE_QUARANTINED) return;
    stack_id allocated = block->record->allocated;
    /* A claimed block's thread was stopped in free or realloc, perhaps halfway through the copy. */
    bool is_claimed = block->facts.state == STATE_CLAIMED;
    graph->nodes[graph->count++] =
        (struct node){.start = block->start,
                      .size = block->facts.size,
                      .allocated = allocated,
                      .family = is_claimed ? FAMILY_MALLOC : block->facts.family,
                      .is_root = is_claimed || is_loaders(allocated)};
}

bool graph_build(struct graph *graph) {
    size_t count = 1;
    records_for_each(count_block, &count);
    *graph = (struct graph){.nodes = map_table(count * sizeof *graph->nodes),
                            .pending = map_table(count * sizeof(struct node *)),
                            .marking = REACHED};
    if (!graph->nodes || !graph->pending) return false;
    records_for_each(add_node, graph);
    return true;
}

static struct node *node_at(const struct graph *graph, uintptr_t address) {
    if (!graph->count || address < (uintptr_t)graph->nodes->start) return NULL;
    struct node *node = graph->nodes;
    for (size_t left = graph->count; left > 1; left -= left / 2)
        if ((uintptr_t)node[left / 2].start <= address) node += left / 2;
    size_t offset = address - (uintptr_t)node->start;
    /* `new T[0]` returns the end of a block that holds only the count. */
    bool is_empty_array = node->family == FAMILY_NEW_ARRAY && offset == node->size &&
                          offset >= sizeof(size_t) && offset <= CACHE_LINE &&
                          ((const size_t *)(node->start + offset))[-1] == 0;
    return offset < max_size(node->size, 1) || is_empty_array ? node : NULL;
}

static void mark(struct graph *graph, struct node *node) {
    if (!node || node->reach != UNREACHED || node == graph->origin) return;
    node->reach = (uint8_t)graph->marking;
    graph->pending[graph->pending_count++] = node;
}

static void mark_words(const uintptr_t *words, size_t count, const char *address, void *graph) {
    (void)address;
    for (size_t i = 0; i < count; i++) mark(graph, node_at(graph, words[i]));
}

struct scanner graph_marker(struct graph *graph) {
    return (struct scanner){mark_words, graph};
}

static void mark_children(struct graph *graph, const struct node *node) {
    if (node->family != FAMILY_HEAP_ITSELF) {
        scan((struct extent){node->start, node->start + node->size}, graph_marker(graph));
        return;
    }
    list_for_each(link, ((const struct checked_heap *)node->start)->members)
        mark(graph, node_at(graph, (uintptr_t)member_of_link(link)->start));
}

static void follow_marks(struct graph *graph) {
    while (graph->pending_count) mark_children(graph, graph->pending[--graph->pending_count]);
}

void graph_sort_out_leaks(struct graph *graph) {
    struct node *end = graph->nodes + graph->count;
    for (struct node *node = graph->nodes; node < end; node++)
        if (node->is_root) mark(graph, node);
    follow_marks(graph);
    /* A leak is never marked from itself, so one block of each lost cycle stays unreached. */
    graph->marking = ONLY_FROM_LEAK;
    for (struct node *node = graph->nodes; node < end; node++) {
        if (node->reach != UNREACHED) continue;
        graph->origin = node;
        mark_children(graph, node);
        follow_marks(graph);
    }
}
