/* The live blocks, and which can be reached. Any aligned word that holds an address inside a block
 * counts as a pointer to it. */
#pragma once

#include "check/leaks/scan.h"
#include "check/state/records.h"

enum reach {
    UNREACHED,      /* After graph_sort_out_leaks: a leak that no other leak points to. */
    ONLY_FROM_LEAK, /* A leak too, which mending the other would mend. */
    REACHED
};

struct node {
    char *start;
    size_t size;
    stack_id allocated;
    uint8_t reach, family;
    bool is_root;
};

struct graph {
    struct node *nodes; /* In order of address. */
    size_t count;
    struct node **pending; /* Marked, and not scanned yet. */
    size_t pending_count;
    enum reach marking;
    const struct node *origin; /* The leak that is being followed. */
};

/* No other thread may run. False when memory has run out. */
bool graph_build(struct graph *graph);

/* Marks the blocks that the scanned words point to. */
struct scanner graph_marker(struct graph *graph);

/* Once the roots have been scanned: follows the marks, and gives every node its final reach. */
void graph_sort_out_leaks(struct graph *graph);
