/* Releases that are wrong: of what is no live block, or by the wrong function or size. */
#pragma once

#include "check/state/records.h"

#include <mcheck.h>

/* What the program's call says of the block that it gives up. */
struct release {
    const char *call;
    enum family family;
    bool has_size;
    size_t size;
    size_t alignment; /* 0 where the call has none. */
};

/* Reports a release that does not fit its block. */
void misuse_check_release(const struct block *block, const struct release *release, stack_id stack);

/* Reports the release of a pointer whose record could not be claimed. Returns where a live block
 * starts that the program must have meant, or NULL. */
void *misuse_report_pointer(const struct block *found, const struct release *release,
                            stack_id stack);

/* Reports a question, such as mprobe's, about what is no live block. */
void misuse_report_query(const struct block *found, const char *call, stack_id stack);

/* What mcheck calls such a pointer. */
static inline enum mcheck_status misuse_status(const struct block *found) {
    return found->facts.state == STATE_NONE ? MCHECK_HEAD : MCHECK_FREE;
}
