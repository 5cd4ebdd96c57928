/* Bounding how long one malloc spends on giving pages back.
 *
 * A heap that grows may have hundreds of gaps to release, at a system call each. A malloc pays for
 * a few, and leaves the rest as a debt for the slow calls that follow. Other calls have no limit.
 */
#pragma once

#include "base/common.h"

/* Costs are in bytes: a call takes about as long as releasing this many more. */
#define COST_OF_A_CALL (256 * KIB)
#define COST_OF_A_LOOK (COST_OF_A_CALL / 8)  /* At the free blocks of a slab. */
#define COST_OF_A_LINK ((size_t)256)         /* In that look: most miss the processor's cache. */
#define COST_OF_A_SPLIT (4 * COST_OF_A_CALL) /* Of a huge page. */
#define INSTALMENT (4 * COST_OF_A_CALL)
#define INSTALMENT_UNLIMITED UINT32_MAX

extern HIDDEN THREAD_LOCAL uint32_t instalment_left;

static inline void instalment_begin(void) {
    instalment_left = INSTALMENT;
}

static inline void instalment_end(void) {
    instalment_left = INSTALMENT_UNLIMITED;
}

static inline void instalment_spend(size_t cost) {
    if (instalment_left != INSTALMENT_UNLIMITED)
        instalment_left = (uint32_t)excess_over(instalment_left, cost);
}

static inline bool instalment_is_spent(void) {
    return !instalment_left;
}

/* Pages that are still to be released from some lists, and the list to go on from. */
struct debt {
    size_t bytes;
    unsigned list;
};

static inline bool debt_is_payable(const struct debt *debt) {
    return debt->bytes && !instalment_is_spent();
}
