#include "check/leaks/leaks.h"

#include "check/detect/report.h"
#include "check/leaks/exit_point.h"
#include "check/leaks/graph.h"
#include "check/leaks/roots.h"

#include <pthread.h>

/* The leaks of one kind from one stack. */
struct group {
    size_t bytes, blocks;
    stack_id allocated;
    bool is_indirect;
};

static bool comes_before(const struct group *a, const struct group *b) {
    if (a->is_indirect != b->is_indirect) return b->is_indirect;
    return a->bytes != b->bytes ? a->bytes > b->bytes : a->allocated < b->allocated;
}

/* Shell's sort, since qsort allocates. */
static void sort_groups(struct group *groups, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 + (gap > 3 || gap == 2);
        for (size_t i = gap; i < count; i++) {
            struct group moving = groups[i];
            size_t at = i;
            for (; at >= gap && comes_before(&moving, &groups[at - gap]); at -= gap)
                groups[at] = groups[at - gap];
            groups[at] = moving;
        }
    }
}

static void report_group(const struct group *group) {
    if (!report_begin(group->is_indirect ? INDIRECT_LEAK : LEAK, group->allocated, 0)) return;
    report_headline("%zu byte%s in %zu block%s that %s to", COUNTED(group->bytes),
                    COUNTED(group->blocks),
                    group->is_indirect ? "only leaked blocks point" : "nothing points");
    report_stack(group->allocated, "allocated");
    report_end();
}

static bool report_groups(const struct graph *graph) {
    size_t slots = 2, count = 0;
    for (size_t i = 0; i < graph->count; i++)
        slots = max_size(slots, 2 * ((size_t)graph->nodes[i].allocated + 1));
    struct group *groups = map_table(slots * sizeof *groups);
    if (!groups) return false;
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        if (node->reach == REACHED) continue;
        bool is_indirect = node->reach == ONLY_FROM_LEAK;
        struct group *group = &groups[2 * (size_t)node->allocated + is_indirect];
        *group = (struct group){group->bytes + node->size, group->blocks + 1, node->allocated,
                                is_indirect};
    }
    for (size_t i = 0; i < slots; i++)
        if (groups[i].blocks) groups[count++] = groups[i];
    sort_groups(groups, count);
    for (size_t i = 0; i < count; i++) report_group(&groups[i]);
    return true;
}

#define NO_SEARCH "no search for leaks: "

/* Returns NULL, or why it could not be done. */
static NOINLINE const char *search(const struct exit_point *point, bool is_forked) {
    if (!world_stop()) return NO_SEARCH "/proc is missing, or a thread would not stop";
    struct stopped_thread self = {.next = world_stopped_threads(),
                                  .stack_pointer = point->stack_pointer};
    self.descriptor = (char *)pthread_self(); // NOLINT(performance-no-int-to-ptr): it is an address
    struct graph graph;
    if (!scan_prepare() || !graph_build(&graph)) return NO_SEARCH "out of memory";
    struct scanner marker = graph_marker(&graph);
    marker.visit(point->registers, MOST_SAVED_REGISTERS, NULL, marker.context);
    if (!roots_scan(&self, is_forked, marker)) return NO_SEARCH "/proc cannot be read";
    graph_sort_out_leaks(&graph);
    return report_groups(&graph) ? NULL : NO_SEARCH "out of memory";
}

void leaks_report(void (*exit_function)(int), bool is_forked) {
    /* Failing a better point, this frame will do, once it holds the callers' registers. */
    __builtin_unwind_init();
    struct exit_point point = {.stack_pointer = (char *)&point};
    if (exit_function) exit_point_find(exit_function, &point);
    const char *obstacle = search(&point, is_forked);
    if (obstacle) report_note(obstacle);
}
