/* Whether huge pages are worth their faults just now.
 *
 * A huge page usually costs a fraction of its 512 small ones. It can cost several times as much:
 * when the kernel has to compact memory first, or when a virtual machine's host has taken the free
 * huge pages away. So both kinds of fault are timed, and after a dear huge page the heap rests from
 * them for a while. None of this needs a lock.
 */
#pragma once

#include "base/common.h"

/* False during a rest. */
bool fault_cost_favours_huge_pages(void);
/* Likewise, for pages that the program will fault in itself. Unless a huge page has just been
 * timed, it tries one. */
bool fault_cost_try_huge_page(void);
/* Whether a range that allows a huge page really gets one, and cheaply. It tries several. */
bool fault_cost_kernel_grants_huge_pages(void);

/* Whether it pays to give up small pages that are resident, in the hope of huge ones. It seldom
 * says so while the kernel refuses those: by its setting, or because it keeps an emptied page
 * table, as Linux does before 6.14. */
bool fault_cost_favours_replacing(void);

/* Replaces whatever lies at these aligned addresses by a huge page of zeros, and times that. */
void fault_cost_renew(char *start);

/* For work that has brought in one huge page, and began at this value of os_ticks. */
void fault_cost_note_huge_page(uint64_t began);

/* As os_populate, and keeps the price of small pages up to date. */
void fault_cost_populate(char *start, size_t bytes);

/* From now on there are no rests. */
void fault_cost_ignore(void);
