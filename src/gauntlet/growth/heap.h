// Splits the anonymous pages of one process, from the tap's tables and /proc/PID/pagemap.
#pragma once

#include "growth/look.h"
#include "growth/mappings.h"

// What the blocks of each stack come to, by the stack's number.
struct stack_sums {
    double live, pinned, blocks;
};

struct heap;

// `address` is that of the process's struct growth_tables. NULL, with the cause in errno, if the
// process may not be read.
struct heap *heap_open(pid_t pid, uintptr_t address);
// The tool's copy, without its leaves.
const struct growth_tables *heap_tables(const struct heap *heap);
// Whether a mapping is the tap's, all of it.
bool heap_is_taps(const struct heap *heap, const struct mapping *mapping);

// Adds the anonymous mappings to `look` and `sums`.
void heap_account(struct heap *heap, const mapping_list *mappings, struct look *look,
                  struct stack_sums *sums);
void heap_close(struct heap *heap);
