/* A large block's span: where the block lies in it, and how it joins and leaves its arena. */
#pragma once

#include "arena/arena.h"
#include "base/os.h"

/* A longer block is a mapping of its own. glibc unmaps one as soon as it is freed, and programs
 * count on that to undo their mprotect and madvise calls. */
#define LARGEST_KEPT (32 * MIB)

static inline char *large_block(const struct span *span) {
    return span->start + span->large.offset;
}

static inline size_t large_usable(const struct span *span) {
    return span->large.bytes - span->large.overhead;
}

/* NULL for an empty range. */
struct span *large_span_of_run(struct range run);

/* Puts a block of `size` at an offset in the span. A unit that only the offset needed is not
 * usable, so that the size and the usable size round to the same units. */
void large_span_place(struct span *span, size_t offset, size_t size);

/* Gives up the memory of a span that is in no arena. */
void large_span_discard(struct span *span);

/* Its share of pages_count_unproven. */
ptrdiff_t large_span_unproven(const struct span *span);

/* The rest need the arena's lock. */

void large_span_enrol(struct arena *arena, struct span *span);
/* A block that is in no list is its holder's alone, so system calls on it need no lock. */
void large_span_strike_off(struct arena *arena, struct span *span);

/* Whether the arena keeps all or part of this block's run, which is free by now. */
bool large_span_keep_spare(struct arena *arena, const struct span *span, struct range run);
