/* Best fit from a tree, with coalescing, after the design of the SunOS malloc.
 *
 * Free blocks form a search tree, ordered by size and then by address. malloc takes the smallest
 * that is large enough and returns the rest to the tree; free joins a block with its free
 * neighbours. Lean, at the price of several tree walks for each call. The tree is a treap whose
 * priorities are hashed addresses, which keeps it shallow with no balancing state.
 */
#include "classic.h"

#include <stdbool.h>
#include <stdint.h>

struct block {
    size_t size_before;         /* of the block below; 0 for the first */
    size_t size : 63;           /* with the header */
    size_t is_free : 1;         /* no two free blocks are neighbours */
    struct block *left, *right; /* while free; in use, the program's bytes start here */
};
enum { HEADER = offsetof(struct block, left) };
_Static_assert((int)HEADER == (int)ALIGNMENT, "the header keeps blocks aligned");

static struct block *root;
static struct block *fence; /* a bare header that ends the heap, and is never free */

static struct block *at(void *block, ptrdiff_t offset) {
    return (struct block *)((char *)block + offset);
}

static struct block *after(struct block *block) {
    return at(block, (ptrdiff_t)block->size);
}

static void resize(struct block *block, size_t size) {
    block->size = size;
    after(block)->size_before = size;
}

static bool precedes(const struct block *a, const struct block *b) {
    return a->size != b->size ? a->size < b->size : a < b;
}

static uint64_t priority(const struct block *block) {
    uint64_t bits = (uintptr_t)block * 0x9e3779b97f4a7c15U;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U;
}

/* Goes down to where the block's priority puts it, and splits what hung there into its sides. */
static void insert(struct block *block) {
    struct block **link = &root, **left = &block->left, **right = &block->right;
    while (*link && priority(*link) > priority(block))
        link = precedes(block, *link) ? &(*link)->left : &(*link)->right;
    for (struct block *node = *link; node;) {
        if (precedes(node, block)) {
            *left = node;
            left = &node->right;
            node = node->right;
        } else {
            *right = node;
            right = &node->left;
            node = node->left;
        }
    }
    *left = *right = NULL;
    *link = block;
    block->is_free = true;
}

/* Merges the block's two sides into its place. */
static void take_out(struct block *block) {
    struct block **link = &root, *left = block->left, *right = block->right;
    while (*link && *link != block)
        link = precedes(block, *link) ? &(*link)->left : &(*link)->right;
    while (left && right) {
        if (priority(left) > priority(right)) {
            *link = left;
            link = &left->right;
            left = left->right;
        } else {
            *link = right;
            link = &right->left;
            right = right->left;
        }
    }
    *link = left ? left : right;
    block->is_free = false;
}

static struct block *best_fit(size_t size) {
    struct block *best = NULL;
    for (struct block *node = root; node; node = node->size >= size ? node->left : node->right)
        if (node->size >= size) best = node;
    return best;
}

static void release(struct block *block) {
    struct block *above = after(block), *below = at(block, -(ptrdiff_t)block->size_before);
    if (above->is_free) {
        take_out(above);
        resize(block, block->size + above->size);
    }
    if (below != block && below->is_free) {
        take_out(below);
        resize(below, below->size + block->size);
        block = below;
    }
    insert(block);
}

/* The old fence becomes the header of the new memory. Fresh memory is zero: a fence as it is. */
static void grow(size_t size) {
    size = round_up(size, PAGE);
    if (!fence) fence = (struct block *)heap_extend(HEADER);
    if (!fence || !heap_extend(size)) return;
    struct block *block = fence;
    resize(block, size);
    fence = after(block);
    release(block);
}

void *classic_alloc(size_t size) {
    size = HEADER + round_up(size, ALIGNMENT);
    struct block *block = best_fit(size);
    if (!block) {
        grow(size);
        if (!(block = best_fit(size))) return NULL;
    }
    take_out(block);
    size_t spare = block->size - size;
    if (spare >= sizeof(struct block)) {
        resize(block, size);
        resize(after(block), spare);
        insert(after(block));
    }
    return at(block, HEADER);
}

void classic_free(void *block) {
    release(at(block, -HEADER));
}

size_t classic_usable_size(void *block) {
    return (size_t)at(block, -HEADER)->size - HEADER;
}
