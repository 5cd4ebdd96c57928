/* What the cases of this folder share. */
#pragma once

#include "check.h"
#include "gtmalloc.h"

#include <errno.h>

#define CHECK_FAILS(call, error)                                                                   \
    do {                                                                                           \
        errno = 0;                                                                                 \
        CHECK(!(call) && errno == (error));                                                        \
    } while (0)

static inline gt_statistics statistics(void) {
    gt_statistics all;
    gt_stats(&all, sizeof all);
    return all;
}

static inline size_t in_use(void) {
    return statistics().in_use.now;
}
