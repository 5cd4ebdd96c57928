#include "arena/block.h"

#include "arena/large.h"
#include "arena/medium.h"
#include "arena/slab.h"

#include <string.h>

void *block_alloc_fitted(struct arena *arena, size_t size, size_t alignment, bool zero) {
    if (unlikely((size | alignment) >= SIZE_BEYOND_HOPE)) return NULL;
    if (!block_is_medium(size, alignment))
        return large_alloc(arena, max_size(size, 1), alignment, zero);
    void *block = medium_alloc(arena, size, alignment);
    return block && zero ? memset(block, 0, size) : block;
}

void block_release_free(struct arena *arena) {
    slab_release_spare(arena);
    medium_release_free(arena);
}

bool block_trim(struct arena *arena) {
    block_release_free(arena);
    bool from_slabs = slab_discard_free_pages(arena);
    return medium_discard_free_pages(arena) || from_slabs;
}

void block_release_all(struct arena *arena) {
    while (arena->large) large_free(span_of_link(arena->large));
    lock_acquire(&arena->lock);
    slab_release_all(arena);
    medium_release_all(arena);
    lock_release(&arena->lock);
}
