/* A gt_heap under the checker is a list of ordinary checked blocks. Each has its link in front of
 * its guard, and the heap itself is a checked block too, so that a lost one is a leak. */
#pragma once

#include "base/list.h"

/* The heaps' lock guards all of them. */
struct checked_heap {
    struct link *members;
    size_t count, used, limit;
};

struct member {
    struct link link;
    struct checked_heap *heap;
    char *start;
};

/* False if the heap's limit has no room for `size`, once `replaced` bytes have left. */
bool member_join(struct member *member, size_t size, size_t replaced);
void member_leave(struct member *member, size_t size);

static inline struct member *member_of_link(struct link *link) {
    return container_of(link, struct member, link);
}
