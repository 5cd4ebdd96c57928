/* Writing reports, to the collector or to stderr. Nothing here allocates or changes errno. */
#pragma once

#include "check/state/records.h"

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* For "%zu byte%s". */
#define COUNTED(number) (size_t)(number), (number) == 1 ? "" : "s"

enum problem {
    DOUBLE_FREE,
    INVALID_FREE,
    WRITE_BEFORE,
    WRITE_PAST,
    WRITE_AFTER_FREE,
    WRONG_SIZE,
    MISMATCH,
    INVALID_QUERY,
    LEAK,
    INDIRECT_LEAK,
    CRASH
};

/* Starts a report, and takes the report lock. False, with no lock, if this problem has been
 * reported for these two stacks before, or if there have been too many reports. */
bool report_begin(enum problem problem, stack_id first, stack_id second);
/* Says what happened. One call follows report_begin. */
void report_headline(const char *format, ...) PRINTF_LIKE(1);
/* Adds a stack, under a heading such as "freed by realloc". */
void report_stack(stack_id stack, const char *format, ...) PRINTF_LIKE(2);
/* Adds the stacks of the block's release, if it has had one, and of its allocation. */
void report_history(const struct block *block);
void report_end(void);

/* A line about the checker itself, which is no finding. */
void report_note(const char *text);

/* Whether this process has made a report that no collector got. */
bool report_needs_status(void);
void report_after_fork(void);

const char *family_allocator(enum family family);
