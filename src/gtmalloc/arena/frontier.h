/* Where an arena gets fresh memory that will be filled: ranges that it takes from the page pool
 * ahead of need and, once the process has grown enough, has the kernel back with huge pages.
 *
 * Small arenas pass one partly used huge page between them, and a large one keeps its own.
 *
 * The pool is marked MADV_NOHUGEPAGE at rest, and a range allows huge pages only for the moment of
 * its first touch. Thus no stray byte costs 2 MiB, khugepaged never refills what was given back,
 * and the system's setting has the last word.
 */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

/* Its arena's lock guards it. Both rests are zeros that have not been handed out. */
struct frontier {
    struct range small_rest;
    char *huge_rest;   /* It is resident, and reaches to the end of its huge page. Or NULL. */
    size_t handed_out; /* In this process: a forked child starts again from 0. */
};

/* These give between `least` and `most` bytes of zeros, or nothing. */

/* In huge pages, if the arena has earned them; `in_use` is what it has out. Of a range that covers
 * whole huge pages, the caller marks those itself. */
struct range frontier_take_huge(struct frontier *frontier, size_t least, size_t most,
                                size_t in_use);
struct range frontier_take_small(struct frontier *frontier, size_t least, size_t most);
/* The first of the two that succeeds. */
struct range frontier_take(struct frontier *frontier, size_t least, size_t most, size_t in_use);

size_t frontier_own_bytes(const struct frontier *frontier);
/* What it could hand out of a huge page that is resident already. */
size_t frontier_resident_bytes(const struct frontier *frontier);

/* Returns what it holds to the page pool. */
void frontier_retire(struct frontier *frontier);
/* Likewise, but only its part of a huge page. */
void frontier_retire_huge(struct frontier *frontier);

/* How much fresh memory in small pages to take ahead. That costs addresses, which mlockall counts,
 * and spares threads the pool's lock. */
static inline size_t frontier_step_after(size_t taken) {
    return process_has_one_thread() ? taken / 8 : taken * 2;
}

/* The rest need no lock. */

/* The rest of the huge page that small arenas share. */
size_t frontier_shared_bytes(void);
void frontier_retire_shared(void);

/* Counts memory from elsewhere that was seen filled towards earning huge pages. */
void frontier_note_filled(size_t bytes);
/* The first memory that any frontier handed out in this process; NULL on later calls. */
char *frontier_forget_first(void);
void frontier_after_fork(void);
void frontier_allow_huge_pages(bool allowed);
bool frontier_huge_pages_allowed(void);
