/* First fit, by walking the heap: the textbook design.
 *
 * Every block, free or not, begins with its size, and so leads to the next. malloc starts at the
 * bottom and takes the first free block that is large enough, joining free neighbours as it goes.
 * Lean, and slow: each call reads a header on every page before its find, so when the heap does
 * not fit in memory, each call pages all of that in again.
 */
#include "classic.h"

#include <stdbool.h>

struct header {
    size_t size; /* with the header */
    bool in_use;
};
_Static_assert(sizeof(struct header) == ALIGNMENT, "the header keeps blocks aligned");

static struct header *bottom, *top; /* top is just past the last block */

static struct header *after(struct header *block) {
    return (struct header *)((char *)block + block->size);
}

static struct header *first_fit(size_t size) {
    for (struct header *block = bottom; block != top; block = after(block)) {
        if (block->in_use) continue;
        while (after(block) != top && !after(block)->in_use) block->size += after(block)->size;
        if (block->size >= size) return block;
    }
    return NULL;
}

static struct header *grow(size_t size) {
    struct header *block = (struct header *)heap_extend(size);
    if (!block) return NULL;
    block->size = size;
    if (!bottom) bottom = block;
    top = after(block);
    return block;
}

void *classic_alloc(size_t size) {
    size = sizeof(struct header) + round_up(size, ALIGNMENT);
    struct header *block = first_fit(size);
    if (!block && !(block = grow(size))) return NULL;
    size_t spare = block->size - size;
    if (spare > sizeof(struct header)) {
        block->size = size;
        *after(block) = (struct header){.size = spare};
    }
    block->in_use = true;
    return block + 1;
}

void classic_free(void *block) {
    ((struct header *)block - 1)->in_use = false;
}

size_t classic_usable_size(void *block) {
    return ((struct header *)block - 1)->size - sizeof(struct header);
}
