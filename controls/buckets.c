/* Power-of-two buckets, after the design of the 4.2BSD and Emacs mallocs.
 *
 * A request and its header are rounded up to a power of two, and each power has a free list.
 * Blocks are never split, joined or moved to another list. Very fast, and fat: a third is wasted
 * on even sizes, and half on a request that is itself a power of two.
 */
#include "classic.h"

enum { LEAST_POWER = 5, POWERS = 64 };

struct header {
    struct header *next; /* while free */
    size_t power;
};
_Static_assert(sizeof(struct header) == ALIGNMENT, "the header keeps blocks aligned");

static struct header *buckets[POWERS];

static void push(struct header *header) {
    header->next = buckets[header->power];
    buckets[header->power] = header;
}

/* Cuts a page into blocks, or takes one block that is larger. */
static void refill(size_t power) {
    size_t size = (size_t)1 << power, bytes = round_up(size, PAGE);
    char *memory = heap_extend(bytes);
    for (; memory && bytes > 0; bytes -= size) {
        struct header *header = (struct header *)(memory + bytes - size);
        header->power = power;
        push(header);
    }
}

void *classic_alloc(size_t size) {
    size_t power = LEAST_POWER;
    while (((size_t)1 << power) < size + sizeof(struct header)) power++;
    if (!buckets[power]) refill(power);
    struct header *header = buckets[power];
    if (!header) return NULL;
    buckets[power] = header->next;
    return header + 1;
}

void classic_free(void *block) {
    push((struct header *)block - 1);
}

size_t classic_usable_size(void *block) {
    return ((size_t)1 << ((struct header *)block - 1)->power) - sizeof(struct header);
}
