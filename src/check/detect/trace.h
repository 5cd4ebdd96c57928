/* mtrace's log of every allocation and release, in the format that glibc's mtrace script reads. */
#pragma once

#include "check/state/records.h"

void trace_start(const char *path);
void trace_stop(void);

/* Logs a block that is live as allocated, and any other as released. Does nothing unless started.
 */
void trace_block(const struct block *block, stack_id stack);
