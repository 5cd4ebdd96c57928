/* The one pool of units that every size and thread draws on. It uses cached memory before fresh,
 * gives memory back to the kernel, and keeps the process under its limit. */
#pragma once

#include "base/lock.h"
#include "pages/runs.h"

enum page_use {
    PAGES_SPARSE, /* The taker may touch little of it: no page is faulted in ahead. */
    PAGES_DENSE,  /* It will be filled, so it may lie in a huge page. */
    PAGES_CACHED  /* Only memory that is already resident will do. */
};

struct page_request {
    size_t least, most; /* Bytes, in whole units. */
    size_t alignment;   /* At least UNIT; more only if sparse. */
    enum page_use use;
};

/* An empty range when the kernel or the limit refuses. Unless it is NULL, *fresh_bytes is set to
 * how much of the range is new zeros rather than cached memory. */
struct range pages_take(struct page_request request, size_t *fresh_bytes);
/* Takes exactly this range, if it is free. */
bool pages_take_at(struct range range);
/* The caller has already marked its units as KIND_FREED. */
void pages_give(struct range range);
/* Marks and gives each unit of a list of spans, and empties the list. */
void pages_give_units(struct link **spans);

/* Direct mappings count towards the limit and the peak like the pool's own memory. */
bool pages_charge_direct(size_t bytes);
void pages_credit_direct(size_t bytes);
/* Units that were in use have been moved into a direct mapping. */
void pages_became_direct(size_t bytes);
/* Takes a freed direct mapping into the pool as cached memory, if that is worth it. */
bool pages_adopt_direct(char *start, size_t bytes);

/* Gives all cached pages back to the kernel; returns whether there were any. */
bool pages_release_cached(void);
/* Also gives back free address space, which helps once the kernel has refused a mapping. */
void pages_release_space(void);

/* 0 for none. */
void pages_set_limit(size_t bytes);

struct page_totals {
    size_t in_use, cached, mapped, direct, limit;
    size_t peak_in_use, peak_resident, peak_cached, peak_mapped;
    uint64_t visits; /* Takes and gives so far: it stands still while the program is idle. */
};
struct page_totals pages_totals(void);

const char *pages_verify(void);
void pages_at_fork(enum fork_step step);
