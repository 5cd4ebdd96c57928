#include "check/state/members.h"

#include "check/base/locks.h"

bool member_join(struct member *member, size_t size, size_t replaced) {
    struct checked_heap *heap = member->heap;
    take_lock(HEAPS_LOCK);
    bool fits = size <= replaced || !heap->limit || heap->used - replaced + size <= heap->limit;
    if (fits) {
        list_append(&heap->members, &member->link);
        heap->count++;
        heap->used += size;
    }
    drop_lock(HEAPS_LOCK);
    return fits;
}

void member_leave(struct member *member, size_t size) {
    struct checked_heap *heap = member->heap;
    take_lock(HEAPS_LOCK);
    list_remove(&heap->members, &member->link);
    heap->count--;
    heap->used -= size;
    drop_lock(HEAPS_LOCK);
}
