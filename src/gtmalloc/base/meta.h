/* Memory for the allocator's own records. It never goes back: each user recycles its own. */
#pragma once

#include "base/lock.h"

/* Zeroed, and on cache lines of its own; NULL when the kernel refuses. */
void *meta_alloc(size_t bytes);
size_t meta_mapped(void);
void meta_at_fork(enum fork_step step);
