/* What libgauntlet-ending.so needs of gtmalloc and of the checker. It is not for programs. */
#pragma once

#include <stdbool.h>

/* Where the calling thread was when the signal came. Inside the allocator, it may hold a lock. */
enum ending_place { ENDING_OUTSIDE, ENDING_INSIDE, ENDING_INSIDE_LAST_TRY };

/* Writes the statistics and the profile, if they were asked for and are not yet written. With
 * `checks`, the checker then makes its last check, after which no other thread runs. It is for a
 * signal handler, and returns false if something could not be done from that place. */
__attribute__((visibility("default"))) bool __gt_report_at_end(enum ending_place place,
                                                               bool checks);
