/* Freed blocks wait here, oldest first, before the core may use them again. A second free in that
 * time cannot hit another block, and a write shows in the poison. */
#pragma once

#include "check/state/records.h"

#include <mcheck.h>

/* Poisons a claimed block and takes it. Older ones are checked and recycled to make room. */
void quarantine_add(struct block *block);

/* Recycles them all, when memory is short. Returns whether there were any. */
bool quarantine_drain(void);

/* Checks every block, live or freed. Reports all damage, and returns the first. `call` and `stack`
 * are as for guards_check. */
enum mcheck_status check_every_block(const char *call, stack_id stack);
